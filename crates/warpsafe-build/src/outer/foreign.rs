//! Makes sure that rust-cuda's PTX comes from the sources that the device build checks.

use super::device_build::Built;
use super::package::Package;
use super::watch::{dep_info, sources};
use super::{Result, at, write};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use warpsafe_abi::foreign::Module;

/// Holds the path, for the device builds that a link starts.
const RECORD: &str = "foreign";

pub fn remember(package: &Package, ptx: Option<PathBuf>) -> Result<()> {
    let ptx = ptx.map(|ptx| at(&ptx, ptx.canonicalize())).transpose()?;
    write(&package.out.join(RECORD), ptx.unwrap_or_default().as_os_str().as_encoded_bytes())
}

/// The PTX, if the script gave any.
pub fn find(package: &Package, built: &Built) -> Result<Option<PathBuf>> {
    let record = package.out.join(RECORD);
    let ptx = PathBuf::from(OsString::from_vec(at(&record, fs::read(&record))?));
    if ptx.as_os_str().is_empty() || built.failure.is_some() && built.programs.is_empty() {
        return Ok(None);
    }
    let refuse = |why: String| {
        let advice = "Give `run_with_rust_cuda` the path that `CudaBuilder::build` returns";
        Err(format!("{} may not be the code that was checked: {why}. {advice}", ptx.display()).into())
    };
    let sources_of = |output: &Path| -> BTreeSet<PathBuf> {
        let paths = dep_info(output).into_iter().flat_map(|text| Vec::from_iter(sources(&text)));
        paths
            .map(|path| package.workspace.join(path))
            .map(|path| path.canonicalize().unwrap_or(path))
            .collect()
    };
    let (name, used) = (ptx.file_stem().unwrap_or_default().to_string_lossy(), sources_of(&ptx));
    let is_its = |file: &&PathBuf| {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        stem.strip_prefix("lib").and_then(|stem| stem.split('-').next()) == Some(&name)
    };
    let checked =
        BTreeSet::from_iter(built.local_files.iter().filter(is_its).flat_map(|file| sources_of(file)));
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if built.programs.iter().any(|program| program.name.replace('-', "_") == name) {
        refuse(format!(
            "a target of `{}` is also named `{name}`, so their kernels could be confused",
            package.name
        ))
    } else if checked.is_empty() {
        refuse(format!("`{}` has no path dependency whose library is `{name}`", package.name))
    } else if let Some(missing) = checked.iter().find(|file| is_rust(file) && !used.contains(*file)) {
        refuse(format!("the `.d` file beside it does not list {}", missing.display()))
    } else if let Some(newer) = used.iter().find(|file| is_rust(file) && modified(file) > modified(&ptx)) {
        refuse(format!("{} is newer", newer.display()))
    } else {
        read(&ptx).map(|_| Some(ptx))
    }
}

pub fn read(ptx: &Path) -> Result<Module> {
    let module = Module::parse(&at(ptx, fs::read_to_string(ptx))?);
    Ok(module.map_err(|why| format!("{} cannot be used: {why}", ptx.display()))?)
}

fn is_rust(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "rs")
}
