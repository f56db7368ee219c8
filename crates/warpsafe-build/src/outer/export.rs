//! Writes the PTX of the exported kernels, and one C header for them all.

use super::header::Header;
use super::package::Package;
use super::{Result, at, write};
use std::collections::BTreeMap;
use std::fs;
use warpsafe_abi::image::{CompiledKernel, target};

pub fn write_all<'a>(package: &Package, kernels: impl Iterator<Item = &'a CompiledKernel<'a>>) -> Result<()> {
    let mut exported = BTreeMap::new();
    let mut targets = BTreeMap::new();
    // Other hosts get the oldest architecture, which comes first.
    let is_oldest = |kernel: &&CompiledKernel<'a>| {
        *targets.entry(kernel.name).or_insert(target(kernel.ptx)) == target(kernel.ptx)
    };
    for kernel in kernels.filter(|kernel| !kernel.export.is_empty()).filter(is_oldest) {
        if let Some(other) = exported
            .insert(kernel.entry, kernel)
            .filter(|other| other.ptx != kernel.ptx || other.name != kernel.name)
        {
            let (first, second, entry) = (other.name, kernel.name, kernel.entry);
            return Err(
                format!("`{first}` and `{second}` would both be exported as `{entry}`. Rename one").into()
            );
        }
    }
    let directory = package.ptx_directory.join("export").join(&package.profile_directory).join(&package.name);
    _ = fs::remove_dir_all(&directory);
    if exported.is_empty() {
        return Ok(());
    }
    at(&directory, fs::create_dir_all(&directory))?;
    for kernel in exported.values() {
        write(&directory.join(format!("{}.ptx", kernel.entry)), kernel.ptx)?;
    }
    write(
        &directory.join(format!("{}.h", package.name)),
        Header::of(&package.name, &Vec::from_iter(exported.into_values()))?,
    )
}
