//! Runs cargo again, to compile the package to bitcode with `cfg(warpsafe_gpu)`.

use super::Result;
use super::helpers;
use super::package::{Package, variable};
use serde_json::Value;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What the device build would have linked.
pub struct Program {
    pub name: String,
    pub kind: Kind,
    /// In place of an executable, the list of its inputs.
    pub inputs: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Binary,
    Cdylib,
    Example,
    Test,
    Bench,
    BinaryUnitTests,
    LibraryUnitTests,
}

#[derive(Default)]
pub struct Built {
    pub programs: Vec<Program>,
    /// The outputs and manifests of the packages that can be edited.
    pub local_files: Vec<PathBuf>,
    pub local_manifests: Vec<PathBuf>,
    /// What went wrong, if anything. The outer build shows the user an error in their code itself.
    pub failure: Option<String>,
}

/// Cargo does not tell a build script which targets it is building, so this builds them all. The
/// second run is apart because it needs the dev-dependencies, and turns on their features.
pub fn run(package: &Package) -> Result<Built> {
    let mut built = Built::default();
    built
        .add(package, cargo(package)?.arg("--offline"), |kind| matches!(kind, Kind::Binary | Kind::Cdylib))?;
    if built.failure.is_none() {
        let mut rest = cargo(package)?;
        rest.args(["--tests", "--examples", "--benches"]).env("CARGO_NET_RETRY", "0");
        built.add(package, &mut rest, |kind| !matches!(kind, Kind::Binary | Kind::Cdylib))?;
    }
    Ok(built)
}

fn cargo(package: &Package) -> Result<Command> {
    let profile = if package.profile_directory == "debug" { "dev" } else { &package.profile_directory };
    let debug_assertions = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    let mut cargo = Command::new(variable("CARGO")?);
    cargo.args([
        "build",
        "--keep-going",
        "--message-format=json",
        "--profile",
        profile,
        "--target",
        &package.target,
    ]);
    cargo.arg("--manifest-path").arg(&package.manifest).arg("--no-default-features");
    cargo.arg("--features").arg(env::var("CARGO_CFG_FEATURE").unwrap_or_default());

    let mut settings = vec![format!("debug-assertions={debug_assertions}"), "lto=\"off\"".into()];
    // The code that reports a failure must not itself be able to fail.
    for check in ["debug-assertions", "overflow-checks"] {
        settings.extend(["warpsafe-device", "libm"].map(|name| format!("package.{name}.{check}=false")));
    }
    settings.iter().for_each(|setting| _ = cargo.arg(format!("--config=profile.{profile}.{setting}")));

    let is_for_this_script =
        |name: &str| ["CARGO_CFG_", "CARGO_FEATURE_", "DEP_", "OUT_DIR"].iter().any(|p| name.starts_with(p));
    env::vars_os()
        .filter(|(name, _)| is_for_this_script(&name.to_string_lossy()))
        .for_each(|(name, _)| _ = cargo.env_remove(name));
    cargo
        .env("CARGO_TARGET_DIR", package.build_directory())
        .env("CARGO_BUILD_BUILD_DIR", package.build_directory());
    cargo.env("CARGO_INCREMENTAL", "0").env("RUSTC_WORKSPACE_WRAPPER", "");
    cargo.env("RUSTC_WRAPPER", env::current_exe()?).env(helpers::ROLE, helpers::RUSTC);
    Ok(cargo)
}

impl Built {
    fn add(&mut self, package: &Package, cargo: &mut Command, is_wanted: fn(Kind) -> bool) -> Result<()> {
        let output = cargo.output().map_err(|error| format!("cargo: {error}"))?;
        let mut errors = String::new();
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            // A procedural macro may print anything.
            let Ok(message) = serde_json::from_str::<Value>(line) else { continue };
            if message["message"]["level"] == "error" {
                errors += message["message"]["rendered"].as_str().unwrap_or_default();
            }
            if message["reason"] == "compiler-artifact" && text(&message["package_id"]).starts_with("path+") {
                let manifest = Path::new(text(&message["manifest_path"]));
                self.programs
                    .extend(program(&message).filter(|p| manifest == package.manifest && is_wanted(p.kind)));
                self.local_files.extend(files(&message).map(PathBuf::from));
                self.local_manifests.push(manifest.into());
            }
        }
        self.programs.sort_by(|a, b| (a.kind as u8, &a.name).cmp(&(b.kind as u8, &b.name)));
        if !output.status.success() {
            self.failure =
                Some(if errors.is_empty() { String::from_utf8_lossy(&output.stderr).into() } else { errors });
        }
        Ok(())
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn files(artifact: &Value) -> impl Iterator<Item = &str> {
    artifact["filenames"].as_array().into_iter().flatten().map(text)
}

fn program(artifact: &Value) -> Option<Program> {
    let kind = match (text(&artifact["target"]["kind"][0]), artifact["profile"]["test"] == true) {
        ("custom-build" | "proc-macro", _) => return None,
        ("example", _) => Kind::Example,
        ("test", _) => Kind::Test,
        ("bench", _) => Kind::Bench,
        ("bin", false) => Kind::Binary,
        ("bin", true) => Kind::BinaryUnitTests,
        (_, true) => Kind::LibraryUnitTests,
        (_, false) => Kind::Cdylib,
    };
    let is_cdylib = artifact["target"]["crate_types"].as_array()?.iter().any(|ty| ty == "cdylib");
    let inputs = artifact["executable"]
        .as_str()
        .or_else(|| files(artifact).find(|file| is_cdylib && file.ends_with(".so")))?;
    Some(Program { name: text(&artifact["target"]["name"]).into(), kind, inputs: inputs.into() })
}
