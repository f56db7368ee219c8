//! The build script's other roles. It stands in for rustc and the linker in the device build, and
//! it runs the compiler in a process that LLVM is free to abort. `link.rs` has its role in the host's link.

use super::process::Process;
use super::{Result, at, compile, fail, link, rebuild, write};
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, process};

pub const ROLE: &str = "WARPSAFE_BUILD_ROLE";
pub const RUSTC: &str = "rustc";
pub const COMPILER: &str = "compiler";
pub const REBUILD: &str = "rebuild";
const LINKER: &str = "linker";

/// The package's name, then those of all that it can depend on. If it is unset, all are needed.
pub const NEEDED: &str = "WARPSAFE_BUILD_NEEDED";
/// The error for a crate that is in the device build only for the features that it turns on.
pub const NOT_NEEDED: &str = "error: the kernels do not need this crate";

const BITCODE_FLAGS: [&str; 9] = [
    // At any other level, MIR jump threading can copy a barrier into both arms of an `if`.
    "-Copt-level=0",
    "-Cno-prepopulate-passes",
    "-Clinker-plugin-lto",
    "-Cembed-bitcode=yes",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
    "-Csplit-debuginfo=off",
    "-Cstrip=none",
    "-Clinker-flavor=gcc",
];

/// Runs before the script's `main`, which need not reach `build` without the variables that cargo gives a script.
#[used]
#[unsafe(link_section = ".init_array")]
static START: extern "C" fn() = {
    extern "C" fn start() {
        let line = Process(process::id()).command_line().unwrap_or_else(fail);
        if let Some(result) = line.split_first().and_then(|(name, rest)| run_if_asked(name.as_ref(), rest)) {
            result.unwrap_or_else(fail);
            process::exit(0);
        }
    }
    start
};

fn run_if_asked(program: &Path, arguments: &[OsString]) -> Option<Result<()>> {
    if let Some(result) = link::run_if_asked(program, arguments) {
        return Some(result);
    }
    match env::var(ROLE).ok().filter(|_| !arguments.is_empty())?.as_str() {
        RUSTC => Some(rustc(arguments)),
        LINKER => Some(record_link(arguments.into())),
        COMPILER => Some(compile::in_child(arguments)),
        REBUILD => Some(rebuild(Process(arguments[0].to_str()?.parse().ok()?))),
        _ => None,
    }
}

/// Build scripts and macros get the `cfg` too, so that cargo leaves out what only the host needs.
fn rustc(arguments: &[OsString]) -> Result<()> {
    let mut rustc = Command::new(&arguments[0]);
    // Cargo leaves this unsaid where it is the default for the level that we are about to override.
    if arguments.iter().any(|argument| argument.to_string_lossy().starts_with("opt-level=")) {
        rustc.arg("-Cdebug-assertions=off");
    }
    rustc.args(&arguments[1..]).arg("--cfg=warpsafe_gpu");
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let is_test = has("--test") || arguments.windows(2).any(|pair| pair == ["--cfg", "test"]);
    if has("--out-dir") && !is_needed(is_test || env::var_os("CARGO_BIN_NAME").is_some()) {
        return Err(NOT_NEEDED.into());
    }
    if has("--target") && has("--out-dir") {
        let mut linker = OsString::from("-Clinker=");
        linker.push(env::current_exe()?);
        rustc.args(BITCODE_FLAGS).arg(linker).env(ROLE, LINKER);
    }
    Err(rustc.exec().into())
}

/// Cargo cannot unify the features of several packages and build only one, so the others fail at once.
fn is_needed(is_program: bool) -> bool {
    let (Ok(needed), Ok(name)) = (env::var(NEEDED), env::var("CARGO_PKG_NAME")) else { return true };
    needed.split(' ').position(|other| other == name).is_some_and(|index| index == 0 || !is_program)
}

/// Writes the paths of the inputs, one to a line, where the executable would go. rustc deletes its
/// own objects after the link, so they are copied.
fn record_link(mut arguments: Vec<OsString>) -> Result<()> {
    if let [only] = &arguments[..]
        && let Some(path) = only.to_string_lossy().strip_prefix('@')
    {
        let text = at(path.as_ref(), fs::read_to_string(path))?;
        arguments = text.lines().map(|line| line.replace("\\ ", " ").replace("\\\\", "\\").into()).collect();
    }
    let output =
        arguments.iter().skip_while(|&argument| argument != "-o").nth(1).map(Path::new).ok_or("no output")?;
    let mut list = String::new();
    for (index, path) in
        arguments.iter().map(PathBuf::from).filter(|path| path.is_file() && path != output).enumerate()
    {
        let kept = match path.extension().and_then(|extension| extension.to_str()) {
            Some("rlib") => path,
            Some("o") => {
                let copy = output.with_added_extension(format!("{index}.bc"));
                at(&path, fs::copy(&path, &copy)).map(|_| copy)?
            }
            _ => continue,
        };
        list += &format!("{}\n", kept.display());
    }
    write(output, list)
}
