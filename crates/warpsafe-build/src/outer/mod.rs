//! The build script's work: run the device build, compile each program, and embed the results.

mod compile;
mod copies;
mod device_build;
mod embed;
mod export;
mod foreign;
mod header;
mod helpers;
mod invocation;
mod link;
mod package;
mod process;
mod watch;
mod workspace;

use device_build::Built;
use package::Package;
use process::Process;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs, io};
use warpsafe_abi::image::{self, Record};
use warpsafe_compiler::Architectures;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn main(architectures: Option<&str>, foreign: Option<PathBuf>) {
    build(architectures, foreign).unwrap_or_else(fail);
}

fn fail<T>(error: Box<dyn Error>) -> T {
    let text = error.to_string();
    eprintln!("{}{text}", if text.starts_with("error") { "" } else { "error: " });
    exit(1)
}

fn build(architectures: Option<&str>, foreign: Option<PathBuf>) -> Result<()> {
    let package = Package::from_environment(Process::our_parent())?;
    let _lock = package.lock()?;
    // Those that earlier links made are out of date too.
    _ = fs::remove_dir_all(package.out.join("kernels"));
    foreign::remember(&package, foreign)?;
    let architectures = &choose(architectures)?;
    let built = make_objects(&package, architectures)?;

    // Cargo would print these above an error, so they come last.
    link::prepare(&package, architectures)?;
    println!("cargo::rustc-env=WARPSAFE_PTX_DIR={}", package.ptx_directory.display());
    watch::run(&package, &built)
}

/// For a link by `cargo`, which has chosen other packages, features or targets than the script saw.
fn rebuild(cargo: Process) -> Result<()> {
    let package = Package::from_environment(cargo)?;
    let _lock = package.lock()?;
    // Another of the package's links may have had the lock first.
    if !link::are_fresh(&package.objects(), cargo) {
        make_objects(&package, &choose(None)?)?;
        link::mark_fresh(&package.objects(), cargo)?;
    }
    Ok(())
}

fn choose(architectures: Option<&str>) -> Result<Architectures> {
    let chosen = env::var("WARPSAFE_ARCH").ok().filter(|name| !name.is_empty());
    Ok(chosen.as_deref().or(architectures).map(str::parse).transpose()?.unwrap_or_default())
}

fn make_objects(package: &Package, architectures: &Architectures) -> Result<Built> {
    let built = device_build::run(package)?;
    let foreign = foreign::find(package, &built)?;
    let images = compile::images(package, &built, architectures, foreign.as_deref())?;

    let mut errors = Vec::new();
    for record in images.iter().flat_map(|image| image::records(image)) {
        if let Record::Failure(error) = record
            && !errors.contains(&error)
        {
            errors.push(error);
        }
    }
    if !errors.is_empty() {
        let count = if errors.len() == 1 { "1 error".into() } else { format!("{} errors", errors.len()) };
        return Err(format!(
            "{}\n\nerror: the kernels of `{}` have {count}",
            errors.join("\n\n"),
            package.name
        )
        .into());
    }

    embed::run(package, &built, &images)?;
    Ok(built)
}

/// What the command prints, or its errors.
fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?.trim_end_matches('\n').into()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// Names the file in an error about it.
fn at<T>(path: &Path, result: io::Result<T>) -> Result<T> {
    result.map_err(|error| format!("{}: {error}", path.display()).into())
}

/// A build that is killed leaves either the old file or the new one.
fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let partial = path.with_added_extension("partial");
    at(path, fs::write(&partial, contents).and_then(|()| fs::rename(&partial, path)))
}
