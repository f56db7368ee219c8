//! Needs PTX. Guarantees that negating the least integer of a type, or taking its absolute value, wraps.
//!
//! ptxas 13.0 takes -(-32768) to be 32768 when it widens it, and any `abs` to be no less than 0.
//! LLVM's back end makes these instructions from many others, so they are replaced in its text.

pub fn enforce(ptx: &str) -> String {
    ptx.lines().map(|line| replacement(line).unwrap_or_else(|| line.into()) + "\n").collect()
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
