//! Needs a lowered kernel and its PTX. Says what it costs, and warns of what makes it slow.

mod local_arrays;
mod ptxas;

pub use local_arrays::local_arrays;

use crate::lower::Checks;
use crate::prepare::Request;

const ACCESSES: [&str; 4] = ["ld", "st", "atom", "red"];
const SPACES: [&str; 5] = ["global", "shared", "local", "param", "const"];

/// One `name: value` to a line, and then the places of the checks.
/// The checks in another back end's code are not known.
pub fn costs(request: &Request, shared_bytes: u64, checks: Option<&Checks>, ptx: &str) -> String {
    let target =
        ptx.lines().find_map(|line| line.strip_prefix(".target ")?.split(',').next()).unwrap_or_default();
    let count = |is_counted: fn(&[&str]) -> bool| opcodes(ptx).filter(|parts| is_counted(parts)).count();
    let barriers = count(|parts| ["bar", "barrier"].contains(&parts[0]) && !parts.contains(&"warp"));
    let generic = count(|parts| ACCESSES.contains(&parts[0]) && !parts.iter().any(|it| SPACES.contains(it)));
    let local_bytes: u64 = ptx.lines().filter_map(local_bytes).sum();
    let places = checks.into_iter().flatten().map(|check| match check {
        Some((file, line, column)) => {
            format!("    {}:{line}:{column}\n", file.replace(char::is_control, " "))
        }
        None => "    at places that are known only at run time\n".into(),
    });
    format!(
        "kernel: {}\ntarget: {target}\nthreads in a block: {}\nshared bytes: {}\nlocal bytes: {local_bytes}\n\
        barriers: {barriers}\ngeneric accesses: {generic}\n{}checks left: {}\n{}",
        request.name,
        request.block_threads,
        shared_bytes,
        ptxas::usage(ptx, target),
        checks.map_or("unknown".into(), |checks| checks.len().to_string()),
        String::from_iter(places),
    )
}

/// Each as its parts, such as `ld`, `shared`, `cta` and `b32`. Inline PTX has several to a line.
fn opcodes(ptx: &str) -> impl Iterator<Item = Vec<&str>> {
    let statements = ptx.lines().flat_map(|line| line.split("//").take(1)).flat_map(|line| line.split(';'));
    let words = statements.filter_map(|statement| {
        statement.split([' ', '\t', '{', '}']).find(|word| !word.is_empty() && !word.starts_with('@'))
    });
    words.map(|word| Vec::from_iter(word.split(['.', ':']))).filter(|parts| parts.len() > 1)
}

/// A function declares all its variables as one array of bytes.
fn local_bytes(line: &str) -> Option<u64> {
    line.trim().strip_prefix(".local")?.strip_suffix("];")?.rsplit_once('[')?.1.parse().ok()
}
