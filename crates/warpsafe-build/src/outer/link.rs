//! Gives each program its kernels as it is linked.
//!
//! The features of a dependency follow the packages, features and targets on cargo's command line. When
//! those change, cargo links again but does not run the build script again. So the script stands in front of
//! the linker, where it sees the present command, and repeats the device build if it ran for another.

use super::embed::{self, Mode};
use super::invocation::Invocation;
use super::package::{Package, variable};
use super::process::{self, Process};
use super::{Result, at, helpers, output_of, write};
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use warpsafe_abi::image::Record;
use warpsafe_compiler::Architectures;

/// What gcc, and then what clang, looks for in a `-B` directory when it links.
const LINKERS: [&str; 7] = ["collect2", "ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "ld.wild"];

/// How clang is given the path of a linker. The first overrides the second.
const PATHS: [&str; 2] = ["--ld-path=", "-fuse-ld=/"];

/// How the names start of the script's variables that a device build reads.
const VARIABLES: &str = "CARGO= CARGO_CFG_ CARGO_ENCODED_RUSTFLAGS= CARGO_MANIFEST_PATH= CARGO_PKG_NAME= \
    LD_LIBRARY_PATH= OUT_DIR= RUSTC= TARGET= WARPSAFE_";

/// Stays in a program only if its link went past the script.
const BYPASSED: &str = "bypassed.o";
const ADVICE: &str = "this program was linked without warpsafe's step that adds the PTX. Link with gcc, or with \
    `-Clinker=clang`. If clang gets the path of a linker, give that option in `rustflags`";

/// Beside the objects. It names the cargo whose link made them, and is empty if the script did.
const MAKER: &str = "maker";

/// Has cargo's links run this script, which has just made the package's objects.
pub fn prepare(package: &Package, architectures: &Architectures) -> Result<()> {
    write(&package.objects().join(MAKER), "")?;
    let directory = package.out.join("link");
    at(&directory, fs::create_dir_all(&directory))?;
    for path in LINKERS.map(|name| directory.join(name)) {
        _ = fs::remove_file(&path);
        at(&path, symlink(env::current_exe()?, &path))?;
    }
    let mut saved = Vec::new();
    for (name, value) in env::vars_os().chain([("WARPSAFE_ARCH".into(), architectures.to_string().into())]) {
        let entry = [name.as_encoded_bytes(), b"=", value.as_encoded_bytes(), b"\0"].concat();
        if VARIABLES.split(' ').any(|start| entry.starts_with(start.as_bytes())) {
            saved.extend(entry);
        }
    }
    write(&directory.join("variables"), saved)?;
    embed::write_object(&directory.join(BYPASSED), [Record::Failure(ADVICE)])?;
    println!("cargo::rustc-link-arg=-B{}", directory.display());
    // Given a path, clang does not search. Cargo puts this after the flags, so it wins.
    if PATHS
        .iter()
        .any(|option| env::var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains(option)))
    {
        println!("cargo::rustc-link-arg=--ld-path={}", directory.join("ld").display());
    }
    println!("cargo::rustc-link-arg={}", directory.join(BYPASSED).display());
    Ok(())
}

/// Acts as the linker, if that is the name that this process was started by.
pub fn run_if_asked(path: &Path, arguments: &[OsString]) -> Option<Result<()>> {
    let name = LINKERS.into_iter().find(|name| path.ends_with(name))?;
    Some(run(path.parent()?, name, arguments))
}

fn run(directory: &Path, name: &str, arguments: &[OsString]) -> Result<()> {
    let is_ours = |path: &Path| path.starts_with(directory);
    let driver = Process::our_parent();
    // gcc lists here where it searched. With us still on the list, collect2 would run us again as `ld`.
    let mut searched = Vec::from_iter(env::var_os("COMPILER_PATH").iter().flat_map(env::split_paths));
    searched.retain(|path| !is_ours(path));
    let real = match searched.iter().map(|path| path.join(name)).find(|path| path.is_file()) {
        Some(path) => path,
        None => clangs_linker(driver, name, is_ours)?.into(),
    };
    let mut linker = Command::new(&real);
    linker.env("COMPILER_PATH", env::join_paths(searched)?);
    linker.args(arguments.iter().filter(|argument| !is_ours(argument.as_ref())));
    linker.args(object(directory, driver)?);
    at(&real, Err(linker.exec()))
}

/// What clang would have run in our place.
fn clangs_linker(driver: Process, name: &str, is_ours: impl Fn(&Path) -> bool) -> Result<String> {
    let mut options = driver.arguments()?;
    for start in PATHS {
        let paths = options.iter().filter(|it| it.starts_with(start)).filter_map(|it| it.split_once('='));
        if let Some((_, path)) = paths.rev().find(|(_, path)| !is_ours(path.as_ref())) {
            return Ok(path.into());
        }
    }
    options.retain(|option| match option.strip_prefix("-B") {
        Some(path) => !path.is_empty() && !is_ours(path.as_ref()),
        None => option.starts_with("--target="),
    });
    output_of(Command::new(driver.program()?).args(options).arg(format!("-print-prog-name={name}")))
}

/// The kernels of the program that `driver` is linking.
fn object(directory: &Path, driver: Process) -> Result<Option<PathBuf>> {
    // Cargo sets this variable for rustc or rustdoc, and all that they start inherit it.
    let (mut compiler, mut cargo) = (driver, driver.parent()?);
    while cargo.environment()?.contains_key(&OsString::from("CARGO_CRATE_NAME")) {
        (compiler, cargo) = (cargo, cargo.parent()?);
    }
    let invocation = Invocation::of(cargo)?;
    let objects = objects(directory, cargo, &invocation)?;

    let arguments = compiler.arguments()?;
    let has = |words: &[&str]| arguments.windows(words.len()).any(|window| window == words);
    let mode = match (has(&["--test-run-directory"]), has(&["--test"]) || has(&["--cfg", "test"])) {
        (true, _) => Mode::DocTest,
        (false, true) => Mode::Test,
        (false, false) => Mode::Ordinary,
    };
    let Some(source) = arguments.iter().find(|argument| argument.ends_with(".rs")) else { return Ok(None) };
    let (name, source) = (variable("CARGO_CRATE_NAME")?, compiler.directory()?.join(source));
    let file_name = |mode| embed::file_name(&name, &source, mode);
    // The device build makes no unit tests of a target that has `test = false`, as examples do.
    let choices = [file_name(mode)?, embed::FAILURE.into(), file_name(Mode::Ordinary)?];
    Ok(choices.into_iter().map(|name| objects.join(name)).find(|path| path.exists()))
}

/// The directory of objects that suit this run of cargo.
fn objects(directory: &Path, cargo: Process, invocation: &Invocation) -> Result<PathBuf> {
    let choices =
        [true, false].map(|is_alone| embed::directory(&directory.with_file_name(""), invocation, is_alone));
    let find = || choices.iter().find(|objects| are_fresh(objects, cargo)).cloned();
    if let Some(objects) = find() {
        return Ok(objects);
    }
    let saved = directory.join("variables");
    let mut script = Command::new(env::current_exe()?);
    script.env_clear().envs(cargo.environment()?).envs(process::variables(&at(&saved, fs::read(&saved))?));
    script.env(helpers::ROLE, helpers::REBUILD).arg(cargo.0.to_string());
    output_of(script.current_dir(variable("CARGO_MANIFEST_DIR")?))?;
    Ok(find().ok_or("the device build left no kernels to link")?)
}

/// Cargo watches the sources of the script's objects. Those that a link made last one run of cargo.
pub fn are_fresh(objects: &Path, cargo: Process) -> bool {
    let maker = fs::read_to_string(objects.join(MAKER));
    maker.is_ok_and(|maker| maker.is_empty() || cargo.identity().is_ok_and(|identity| identity == maker))
}

pub fn mark_fresh(objects: &Path, cargo: Process) -> Result<()> {
    write(&objects.join(MAKER), cargo.identity()?)
}
