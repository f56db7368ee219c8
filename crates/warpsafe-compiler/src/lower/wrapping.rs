//! Needs PTX. Guarantees that negating the least integer of a type, or taking its absolute value, wraps.
//!
//! ptxas 13.0 takes -(-32768) to be 32768 when it widens it, and any `abs` to be no less than 0.
//! LLVM's back end makes these instructions from many others, so they are replaced in its text.
//! Inline PTX stays as it was written.

pub fn enforce(ptx: &str) -> String {
    let mut is_inline = false;
    let rewrite = |line: &str| {
        is_inline = line.trim() == "// begin inline asm" || is_inline && line.trim() != "// end inline asm";
        replacement(line).filter(|_| !is_inline).unwrap_or_else(|| line.into()) + "\n"
    };
    ptx.lines().map(rewrite).collect()
}

fn replacement(line: &str) -> Option<String> {
    let (opcode, operands) =
        line.trim().strip_suffix(';').filter(|one| !one.contains(';'))?.split_once(' ')?;
    let (result, operands) = operands.trim().split_once(", ")?;
    Some(match opcode.split_once(".s")? {
        ("neg", "16") => format!("\tsub.u16 \t{result}, 0, {operands};"),
        ("sub", "16") => format!("\tsub.u16 \t{result}, {operands};"),
        ("abs", bits @ ("16" | "32" | "64")) => format!(
            "\t{{ .reg .b{bits} %minus; sub.u{bits} %minus, 0, {operands}; max.s{bits} {result}, {operands}, %minus; }}"
        ),
        _ => return None,
    })
}
