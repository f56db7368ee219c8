//! Needs code with rustc's line tables. Guarantees PTX with the user's lines and nothing else of
//! DWARF, so that NVIDIA's tools show Rust and ptxas still optimises.

use crate::llvm::Module;
use crate::prepare::Request;

pub fn are_wanted() -> bool {
    std::env::var_os("WARPSAFE_LINE_TABLES").is_some_and(|value| !value.is_empty() && value != "0")
}

/// A load belongs to the line that indexed, not to the library that was inlined there.
pub fn point_at_users_lines(module: &Module, request: &Request) {
    for value in module.instructions() {
        value.drop_inner_frames(value.frames().iter().position(|frame| request.is_users(frame)).unwrap_or(0));
    }
}

/// LLVM's C API cannot ask for line directives alone.
pub fn without_dwarf(ptx: &str) -> String {
    let code = ptx.lines().take_while(|line| !line.trim_start().starts_with(".section"));
    let plain = |line: &str| match line.trim_start() {
        directive if directive.starts_with(".loc\t") || directive.starts_with(".target") => {
            format!("{}\n", line.split(',').next().unwrap_or_default())
        }
        _ => format!("{line}\n"),
    };
    let is_file = |line: &&str| line.trim_start().starts_with(".file");
    code.filter(|line| !is_file(line)).chain(ptx.lines().filter(is_file)).map(plain).collect()
}
