//! Compiles one program in a child process, unless nothing has changed since the last time.

use super::device_build::Program;
use super::package::Package;
use super::{Result, at, helpers, write};
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};
use warpsafe_compiler::Architecture;

pub fn image(package: &Package, program: &Program, architecture: Architecture) -> Result<Vec<u8>> {
    let (script, mut hasher) = (env::current_exe()?, DefaultHasher::new());
    for path in [&script, &program.inputs] {
        (path, at(path, fs::metadata(path).and_then(|file| file.modified()))?).hash(&mut hasher);
    }
    architecture.to_string().hash(&mut hasher);
    let stamp = hasher.finish().to_le_bytes();

    let path = package.out.join(format!("{}-{}.image", program.name, program.kind as u8));
    if let Some(image) = fs::read(&path).unwrap_or_default().strip_prefix(&stamp) {
        return Ok(image.to_vec());
    }
    let mut child = Command::new(script);
    child
        .env(helpers::ROLE, helpers::COMPILER)
        .arg(&program.inputs)
        .arg(&package.sysroot)
        .arg(architecture.to_string());
    let output = child.output()?;
    let remarks = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        let (name, status) = (&program.name, output.status);
        return Err(format!(
            "warpsafe's compiler failed on `{name}` ({status}), which is a bug in warpsafe:\n{remarks}"
        )
        .into());
    }
    remarks.lines().for_each(|line| println!("cargo::warning={}: {line}", program.name));
    write(&path, [&stamp[..], &output.stdout].concat())?;
    Ok(output.stdout)
}

pub fn in_child(arguments: &[OsString]) -> Result<()> {
    let [list, sysroot, architecture] = arguments else { return Err("expected three arguments".into()) };
    let inputs = at(Path::new(list), fs::read_to_string(list))?.lines().map(Into::into).collect();
    let program = warpsafe_compiler::Program { inputs, sysroot: sysroot.into() };
    let image = warpsafe_compiler::compile(&program, architecture.to_string_lossy().parse()?)?;
    let mut stdout = std::io::stdout();
    Ok(stdout.write_all(&image).and_then(|()| stdout.flush())?)
}
