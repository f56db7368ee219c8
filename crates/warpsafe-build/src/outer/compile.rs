//! Compiles each program in a child process, and keeps the results for the next build.

use super::device_build::{Built, Program};
use super::package::Package;
use super::{Result, at, foreign, helpers, write};
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};
use warpsafe_compiler::{Architectures, TOOLCHAINS};

/// Set any of these to have every kernel compiled afresh, with what the name asks for.
pub const SETTINGS: [&str; 3] = ["WARPSAFE_DUMP_IR", "WARPSAFE_LINE_TABLES", "WARPSAFE_TIMINGS"];

/// Changes with the file at `path`, or with `more`.
pub fn stamp(path: &Path, more: impl Hash) -> Result<[u8; 8]> {
    let mut hasher = DefaultHasher::new();
    (path, at(path, fs::metadata(path).and_then(|file| file.modified()))?, more).hash(&mut hasher);
    Ok(hasher.finish().to_le_bytes())
}

/// The kernels of each program. A kept image follows the stamps of the compiler and of the program.
pub fn images(
    package: &Package,
    built: &Built,
    architectures: &Architectures,
    foreign: Option<&Path>,
) -> Result<Vec<Vec<u8>>> {
    // The reports hold what ptxas says.
    let search = env::var_os("PATH").unwrap_or_default();
    let ptxas = env::split_paths(&search).find_map(|directory| stamp(&directory.join("ptxas"), ()).ok());
    let foreign_stamp = foreign.map(|ptx| stamp(ptx, ())).transpose()?;
    let compiler = stamp(
        &env::current_exe()?,
        (architectures.to_string(), ptxas, foreign_stamp, SETTINGS.map(env::var_os)),
    )?;
    let mut images = Vec::<Vec<u8>>::new();
    for program in &built.programs {
        let path = package.out.join(format!("{}-{}.image", program.name, program.kind as u8));
        let kept = fs::read(&path).unwrap_or_default();
        let kept = kept.strip_prefix(&compiler).and_then(<[u8]>::split_first_chunk);
        images.push(match kept.unwrap_or((&[0; 8], &[])) {
            (stamp, image) if *stamp == program.stamp => image.to_vec(),
            (_, outdated) => {
                // Programs of one package share most of their kernels.
                let image = in_parent(
                    package,
                    program,
                    architectures,
                    foreign,
                    &[&images.concat(), outdated].concat(),
                )?;
                write(&path, [&compiler, &program.stamp, &image[..]].concat())?;
                image
            }
        });
    }
    Ok(images)
}

fn in_parent(
    package: &Package,
    program: &Program,
    architectures: &Architectures,
    foreign: Option<&Path>,
    earlier: &[u8],
) -> Result<Vec<u8>> {
    let (list, earlier_path) = (package.out.join("inputs"), package.out.join("earlier.image"));
    write(&list, &program.inputs)?;
    write(&earlier_path, earlier)?;
    let mut child = Command::new(env::current_exe()?);
    child.env(helpers::ROLE, helpers::COMPILER).args([&list, &package.sysroot, &earlier_path]);
    let output =
        child.arg(architectures.to_string()).args(foreign).current_dir(&package.workspace).output()?;
    let (name, status, remarks) = (&program.name, output.status, String::from_utf8_lossy(&output.stderr));
    if !status.success() {
        return Err(format!(
            "warpsafe's compiler failed on `{name}` ({status}), which is a bug in warpsafe:\n{remarks}\n{TOOLCHAINS}"
        )
        .into());
    }
    remarks.lines().for_each(|line| println!("cargo::warning={name}: {line}"));
    Ok(output.stdout)
}

pub fn in_child(arguments: &[OsString]) -> Result<()> {
    let [list, sysroot, earlier, architectures, foreign @ ..] = arguments else {
        return Err("expected four arguments".into());
    };
    let inputs = at(Path::new(list), fs::read_to_string(list))?.lines().map(Into::into).collect();
    let foreign = foreign.first().map(|path| foreign::read(path.as_ref())).transpose()?;
    let program = warpsafe_compiler::Program { inputs, sysroot: sysroot.into(), foreign };
    let earlier = at(Path::new(earlier), fs::read(earlier))?;
    let image = warpsafe_compiler::compile(&program, &architectures.to_string_lossy().parse()?, &earlier)?;
    Ok(io::stdout().write_all(&image).and_then(|()| io::stdout().flush())?)
}
