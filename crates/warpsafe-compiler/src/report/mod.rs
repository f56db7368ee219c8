//! Needs a lowered kernel and its PTX. Says what it costs, and warns of what makes it slow.

mod local_arrays;
mod ptxas;

pub use local_arrays::local_arrays;

use crate::lower::Checks;
use crate::prepare::Request;
use std::{env, thread};

const ACCESSES: [&str; 4] = ["ld", "st", "atom", "red"];
const SPACES: [&str; 5] = ["global", "shared", "local", "param", "const"];
const NOT_COUNTED: &str = "registers: counted only without debug assertions, as under `--release`\n";

/// One `name: value` to a line, and then the places of the checks.
/// The checks in another back end's code are not known.
pub fn costs(request: &Request, shared_bytes: u64, checks: Option<&Checks>, ptx: &str) -> String {
    let target = warpsafe_abi::image::target(ptx);
    // A debug build's own checks take registers, so its count says nothing of the kernel that is timed.
    let is_debug = checks.is_some() && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    // ptxas takes the longest, so the counting goes on beside it.
    let (usage, (barriers, generic), local_bytes) = thread::scope(|scope| {
        let usage = scope.spawn(|| if is_debug { NOT_COUNTED.into() } else { ptxas::usage(ptx, target) });
        let (counts, local_bytes) = (count(ptx), ptx.lines().filter_map(local_bytes).sum::<u64>());
        (usage.join().expect("it does not panic"), counts, local_bytes)
    });
    let places = checks.into_iter().flatten().map(|check| match check {
        Some((file, line, column)) => {
            format!("    {}:{line}:{column}\n", file.replace(char::is_control, " "))
        }
        None => "    at places that are known only at run time\n".into(),
    });
    format!(
        "kernel: {}\ntarget: {target}\nthreads in a block: {}\nshared bytes: {}\nlocal bytes: {local_bytes}\n\
        barriers: {barriers}\ngeneric accesses: {generic}\n{usage}checks left: {}\n{}",
        request.name,
        request.block_threads,
        shared_bytes,
        checks.map_or("unknown".into(), |checks| checks.len().to_string()),
        String::from_iter(places),
    )
}

/// The barriers of a block, and the accesses that name no address space.
fn count(ptx: &str) -> (usize, usize) {
    let (mut barriers, mut generic) = (0, 0);
    for (name, qualifiers) in opcodes(ptx).filter_map(|opcode| opcode.split_once('.')) {
        let has = |any: &[&str]| qualifiers.split(['.', ':']).any(|qualifier| any.contains(&qualifier));
        barriers += usize::from(["bar", "barrier"].contains(&name) && !has(&["warp"]));
        generic += usize::from(ACCESSES.contains(&name) && !has(&SPACES));
    }
    (barriers, generic)
}

/// Such as `ld.shared::cta.b32`. Inline PTX has several to a line.
fn opcodes(ptx: &str) -> impl Iterator<Item = &str> {
    let statements = ptx.lines().flat_map(|line| line.split("//").take(1)).flat_map(|line| line.split(';'));
    statements.filter_map(|statement| {
        statement.split([' ', '\t', '{', '}']).find(|word| !word.is_empty() && !word.starts_with('@'))
    })
}

/// A function declares all its variables as one array of bytes.
fn local_bytes(line: &str) -> Option<u64> {
    line.trim().strip_prefix(".local")?.strip_suffix("];")?.rsplit_once('[')?.1.parse().ok()
}
