//! Tells cargo all that the PTX depends on, so that it is never stale.

use super::device_build::Built;
use super::package::Package;
use super::{Result, compile, workspace};
use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

/// The settings of a profile that change a kernel, as the environment names them.
const PROFILE_KEYS: [&str; 2] = ["OVERFLOW_CHECKS", "DEBUG_ASSERTIONS"];

pub fn run(package: &Package, built: &Built) -> Result<()> {
    let mut files = BTreeSet::from_iter(built.local_manifests.clone());
    files.extend(["Cargo.toml", "Cargo.lock"].map(|name| package.workspace.join(name)));
    files.extend(package.invocation.configuration());
    // An edit to another member's features does not show in the lock file.
    if !package.is_alone() {
        workspace::add_manifests(&package.metadata, &mut files);
    }
    // The links find the script by its path, which is lost if the target directory moves.
    files.insert(env::current_exe()?);

    let mut variables = BTreeSet::from(compile::SETTINGS.map(String::from));
    variables.insert("WARPSAFE_ARCH".into());
    // A custom profile inherits from one of the other two.
    for profile in [&package.profile().to_uppercase().replace('-', "_"), "DEV", "RELEASE"] {
        variables.extend(PROFILE_KEYS.map(|key| format!("CARGO_PROFILE_{profile}_{key}")));
    }
    for text in built.local_files.iter().flat_map(|file| dep_info(file)) {
        files.extend(sources(&text).map(|source| package.workspace.join(source)));
        let used = text.lines().filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next());
        variables
            .extend(used.filter(|name| !name.starts_with("CARGO_") && *name != "OUT_DIR").map(String::from));
    }
    // Cargo finds new targets by listing these.
    files.extend(
        ["src/bin", "examples", "tests", "benches"].map(|name| package.manifest.with_file_name(name)),
    );
    // As another member's dependency it has no programs, so nothing above names their sources.
    if package.is_own_work && built.programs.is_empty() {
        files.insert(package.manifest.with_file_name("src"));
    }
    files.retain(|file| file.exists() && !file.starts_with(package.build_directory()));
    // A failure's cause may be outside any file, and `cargo install --path` shares its output with
    // builds that need more. A file that never exists has cargo run the script again.
    let has_failed = package.is_own_work && built.failure.is_some();
    if has_failed || package.invocation.command() == "install" {
        files.insert(package.out.join("run-again"));
    }
    files.iter().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
    variables.iter().for_each(|name| println!("cargo::rerun-if-env-changed={name}"));
    Ok(())
}

/// The dependency files beside an output. rustc's lack the `lib` prefix, and cargo's keep it.
pub fn dep_info(output: &Path) -> Vec<String> {
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let stems = [&*stem, stem.strip_prefix("lib").unwrap_or(&stem)];
    stems
        .iter()
        .filter_map(|stem| fs::read_to_string(output.with_file_name(format!("{stem}.d"))).ok())
        .collect()
}

/// The prerequisites of the first rule, in Make's syntax.
pub fn sources(dep_info: &str) -> impl Iterator<Item = String> + use<> {
    let rule = dep_info.lines().next().unwrap_or_default().replace("\\ ", "\0");
    let prerequisites = rule.split_once(": ").unwrap_or_default().1;
    prerequisites
        .split(' ')
        .map(|path| path.replace('\0', " "))
        .collect::<Vec<_>>()
        .into_iter()
        .filter(|path| !path.is_empty())
}
