//! The build script's work: run the device build, compile each program, and embed the results.

mod compile;
mod copies;
mod device_build;
mod embed;
mod helpers;
mod invocation;
mod package;
mod watch;

use package::Package;
use std::error::Error;
use std::path::Path;
use std::{env, fs, io, process};
use warpsafe_abi::image::{self, Record};
use warpsafe_compiler::Architecture;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn main(architecture: Option<&str>) {
    let helped = helpers::run_if_asked();
    let is_helper = helped.is_some();
    match helped.unwrap_or_else(|| build(architecture)) {
        Ok(()) if is_helper => process::exit(0),
        Ok(()) => {}
        Err(error) => {
            eprintln!(
                "{}",
                if error.to_string().starts_with("error") {
                    error.to_string()
                } else {
                    format!("error: {error}")
                }
            );
            process::exit(1);
        }
    }
}

fn build(architecture: Option<&str>) -> Result<()> {
    let chosen = env::var("WARPSAFE_ARCH").ok().filter(|name| !name.is_empty());
    let architecture: Architecture =
        chosen.as_deref().or(architecture).map(str::parse).transpose()?.unwrap_or_default();
    let package = Package::from_environment()?;
    let _lock = package.lock()?;

    // The second run may overwrite the files of the first, so each is compiled at once.
    let (mut builds, mut images) = (vec![device_build::plain(&package)?], Vec::new());
    compile::add_images(&package, &builds[0], architecture, &mut images)?;
    if package.is_own_work && builds[0].failure.is_none() {
        builds.push(device_build::dev(&package)?);
        compile::add_images(&package, &builds[1], architecture, &mut images)?;
    }

    let mut errors = Vec::new();
    for record in images.iter().flat_map(|image| image::records(&image.bytes)) {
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

    // Cargo would print these above an error, so they come last.
    embed::run(&package, &builds, &images)?;
    watch::run(&package, &builds)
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
