//! What the build leaves for people to read: each kernel's PTX, its report and its warnings.

use super::package::Package;
use super::{Result, at, write};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use warpsafe_abi::image::CompiledKernel;

/// As `<package>.<profile>.<kernel>.ptx` and `.txt`, in place of those that an earlier build wrote.
pub fn write_all<'a>(package: &Package, kernels: impl Iterator<Item = &'a CompiledKernel<'a>>) -> Result<()> {
    let (directory, prefix) =
        (&package.ptx_directory, format!("{}.{}.", package.name, package.profile_directory));
    for file in at(directory, fs::read_dir(directory))?.flatten() {
        if file.file_name().to_string_lossy().starts_with(&prefix) {
            at(&file.path(), fs::remove_file(file.path()))?;
        }
    }
    let (mut written, mut warnings) = (BTreeMap::<&str, Vec<&str>>::new(), BTreeSet::new());
    for kernel in kernels {
        let name = kernel.entry.trim_matches('_');
        let namesakes = written.entry(name).or_default();
        if !namesakes.contains(&kernel.ptx) {
            namesakes.push(kernel.ptx);
            let number = if namesakes.len() == 1 { String::new() } else { format!(".{}", namesakes.len()) };
            write(&directory.join(format!("{prefix}{name}{number}.ptx")), kernel.ptx)?;
            write(&directory.join(format!("{prefix}{name}{number}.txt")), kernel.report)?;
            warnings.insert(kernel.warnings);
        }
    }
    // Cargo starts each line with its own `warning:`.
    for line in warnings.into_iter().flat_map(str::lines) {
        println!("cargo::warning={}", line.strip_prefix("warning").unwrap_or(line));
    }
    Ok(())
}
