//! Runs cargo again, to compile the package to bitcode with `cfg(warpsafe_gpu)`.

use super::package::{Package, variable};
use super::{Result, at, compile, helpers};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the device build would have linked.
pub struct Program {
    pub name: String,
    pub kind: Kind,
    /// The root of its crate.
    pub source: PathBuf,
    /// The paths of the linker's inputs, one to a line.
    pub inputs: String,
    /// Changes whenever it is linked again.
    pub stamp: [u8; 8],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Binary,
    Cdylib,
    Example,
    Test,
    Bench,
    BinaryUnitTests,
    ExampleUnitTests,
    LibraryUnitTests,
    DocTests,
}

/// The result of one run of cargo.
#[derive(Default)]
pub struct Built {
    pub programs: Vec<Program>,
    /// The name, version and features of each package that the programs can hold.
    pub packages: BTreeSet<[String; 3]>,
    /// The outputs and manifests of the packages that can be edited.
    pub local_files: Vec<PathBuf>,
    pub local_manifests: Vec<PathBuf>,
    /// What went wrong, if anything. The outer build shows the user an error in their code itself.
    pub failure: Option<String>,
}

/// The dev-dependencies can turn on features, so they count only if they do on the host.
pub fn run(package: &Package) -> Result<Built> {
    if package.is_own_work && package.invocation.has_dev_dependencies() {
        dev(package)
    } else {
        plain(package)
    }
}

/// Builds the binaries and the library, from the packages that the outer build has already fetched.
fn plain(package: &Package) -> Result<Built> {
    let mut cargo;
    if package.is_own_work {
        cargo = self::cargo(package, "build")?;
        select_as_host(package, &mut cargo);
    } else {
        // Only this command resolves without the dev-dependencies, and writes no lock file.
        cargo = self::cargo(package, "install")?;
        cargo.args(["--force", "--no-track", "--root"]).arg(package.out.join("installed"));
        cargo.arg("--path").arg(package.manifest.with_file_name(""));
        cargo
            .args(["--no-default-features", "--features"])
            .arg(env::var("CARGO_CFG_FEATURE").unwrap_or_default());
        cargo.args(package.invocation.options(&[], &["-F", "--features"]));
        if package.invocation.has(&["--locked", "--frozen"]) {
            cargo.arg("--locked");
        }
        if package.invocation.has(&["--example", "--examples"]) {
            cargo.args(["--bins", "--examples"]);
        }
    }
    collect(package, cargo.arg("--offline"))
}

/// Builds all the targets, since cargo does not run the script again for another of them.
fn dev(package: &Package) -> Result<Built> {
    let mut cargo = cargo(package, "build")?;
    select_as_host(package, cargo.arg("--all-targets"));
    if package.invocation.has(&["--offline", "--frozen"]) {
        cargo.arg("--offline");
    }
    collect(package, cargo.env("CARGO_NET_RETRY", "0"))
}

/// The same packages and features give each dependency the features that it has on the host.
fn select_as_host(package: &Package, cargo: &mut Command) {
    cargo.arg("--locked").args(package.invocation.packages()).args(package.invocation.features());
    cargo.env(helpers::NEEDED, package.needed.join(" "));
}

fn cargo(package: &Package, command: &str) -> Result<Command> {
    let (profile, debug_assertions) =
        (package.profile(), env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some());
    let mut cargo = Command::new(variable("CARGO")?);
    cargo.args([command, "--keep-going", "--message-format=json", "--color=never"]);
    cargo
        .args(["--profile", profile, "--target", &package.target])
        .current_dir(&package.invocation.directory);
    cargo.args(package.invocation.options(&["--ignore-rust-version"], &["--config"]));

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
    cargo.env("CARGO_INCREMENTAL", "0");
    // An empty name turns off Clippy or any other wrapper, but also cargo's memory of what rustc supports.
    if env::var_os("RUSTC_WORKSPACE_WRAPPER").is_some() {
        cargo.env("RUSTC_WORKSPACE_WRAPPER", "");
    }
    cargo.env("RUSTC_WRAPPER", env::current_exe()?).env(helpers::ROLE, helpers::RUSTC);
    Ok(cargo)
}

fn collect(package: &Package, cargo: &mut Command) -> Result<Built> {
    let output = cargo.output().map_err(|error| format!("cargo: {error}"))?;
    let (mut built, mut errors, mut library) = (Built::default(), String::new(), None);
    let for_target = package.build_directory().join(&package.target);
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        // A procedural macro may print anything.
        let Ok(message) = serde_json::from_str::<Value>(line) else { continue };
        if message["message"]["level"] == "error" {
            errors += text(&message["message"]["rendered"]);
        }
        if message["reason"] != "compiler-artifact" {
            continue;
        }
        // Cargo also lists what is there from the device builds of other members.
        let manifest = Path::new(text(&message["manifest_path"]));
        let is_program = message["executable"].is_string();
        if manifest != package.manifest && (is_program || !package.needs(&describe(&message)[0])) {
            continue;
        }
        if files(&message).any(|file| Path::new(file).starts_with(&for_target)) {
            built.packages.insert(describe(&message));
        }
        if text(&message["package_id"]).starts_with("path+") {
            built.local_files.extend(files(&message).map(PathBuf::from));
            built.local_manifests.push(manifest.into());
        }
        if manifest != package.manifest {
            continue;
        }
        if let Some((kind, list)) = linked(&message) {
            let (name, inputs) =
                (text(&message["target"]["name"]).into(), at(list, fs::read_to_string(list))?);
            let source = text(&message["target"]["src_path"]).into();
            built.programs.push(Program { name, kind, source, inputs, stamp: compile::stamp(list, ())? });
        }
        if message["target"]["doctest"] == true {
            library = library.or(files(&message).find(|file| file.ends_with(".rlib")).map(PathBuf::from));
        }
    }
    built.programs.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    if let (Some(library), Some(unit_tests @ Program { kind: Kind::LibraryUnitTests, .. })) =
        (library, built.programs.last())
    {
        built.programs.push(doc_tests(&library, unit_tests)?);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() && (output.status.code().is_none() || !has_only_left_out(&stderr)) {
        built.failure = Some(if errors.is_empty() { stderr.into() } else { errors });
    }
    Ok(built)
}

/// A crate that is not needed gives two errors: our own, and cargo's that it could not compile it.
fn has_only_left_out(stderr: &str) -> bool {
    let count = |start| stderr.lines().filter(|line| line.starts_with(start)).count();
    count("error") > 0 && count("error") == 2 * count(helpers::NOT_NEEDED)
}

/// They link what the unit tests do, but the library itself has no `cfg(test)`.
fn doc_tests(library: &Path, unit_tests: &Program) -> Result<Program> {
    let others = unit_tests.inputs.split_inclusive('\n').filter(|path| path.ends_with(".rlib\n"));
    Ok(Program {
        name: unit_tests.name.clone(),
        kind: Kind::DocTests,
        source: unit_tests.source.clone(),
        inputs: format!("{}\n{}", library.display(), String::from_iter(others)),
        stamp: compile::stamp(library, unit_tests.stamp)?,
    })
}

/// A package's ID ends in `#name@version`, or in `#version` if the address ends in the name.
fn describe(artifact: &Value) -> [String; 3] {
    let (address, fragment) = text(&artifact["package_id"]).rsplit_once('#').unwrap_or_default();
    let last_segment = address.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let (name, version) = fragment.split_once('@').unwrap_or((last_segment, fragment));
    let features = BTreeSet::from_iter(artifact["features"].as_array().into_iter().flatten().map(text));
    [name.into(), version.into(), Vec::from_iter(features).join(",")]
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn files(artifact: &Value) -> impl Iterator<Item = &str> {
    artifact["filenames"].as_array().into_iter().flatten().map(text)
}

/// In place of an executable, the stand-in for the linker writes the list of its inputs.
fn linked(artifact: &Value) -> Option<(Kind, &Path)> {
    let kind = match (text(&artifact["target"]["kind"][0]), artifact["profile"]["test"] == true) {
        ("custom-build" | "proc-macro", _) => return None,
        ("example", false) => Kind::Example,
        ("example", true) => Kind::ExampleUnitTests,
        ("test", _) => Kind::Test,
        ("bench", _) => Kind::Bench,
        ("bin", false) => Kind::Binary,
        ("bin", true) => Kind::BinaryUnitTests,
        (_, true) => Kind::LibraryUnitTests,
        (_, false) => Kind::Cdylib,
    };
    let is_cdylib = artifact["target"]["crate_types"].as_array()?.iter().any(|ty| ty == "cdylib");
    let list = artifact["executable"]
        .as_str()
        .or_else(|| files(artifact).find(|file| is_cdylib && file.ends_with(".so")))?;
    Some((kind, Path::new(list)))
}
