//! Asks NVIDIA's assembler how many registers a kernel takes.

use std::io::{self, Write};
use std::process::{Command, Stdio};

/// The report's lines on registers and spills.
pub fn usage(ptx: &str, target: &str) -> String {
    let remarks = match assemble(ptx, target) {
        Ok(remarks) => remarks,
        Err(error) => return format!("registers: unknown, as ptxas could not be run: {error}\n"),
    };
    let before = |unit| {
        let texts = remarks.match_indices(unit).map(|(at, _)| &remarks[..at]);
        texts.filter_map(|text| text.rsplit(' ').next()?.parse::<u64>().ok())
    };
    match before(" registers").max() {
        Some(count) => {
            format!("registers: {count}\nspilled bytes: {}\n", before(" bytes spill stores").sum::<u64>())
        }
        None => format!("registers: unknown, as ptxas said: {}\n", remarks.trim().replace('\n', " ")),
    }
}

fn assemble(ptx: &str, target: &str) -> io::Result<String> {
    let mut ptxas = Command::new("ptxas");
    ptxas.args(["--verbose", "--output-file=/dev/null", &format!("--gpu-name={target}"), "-"]);
    let mut child = ptxas.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    // If it stops reading, its remarks say why.
    _ = child.stdin.take().expect("it is piped").write_all(ptx.as_bytes());
    Ok(String::from_utf8_lossy(&child.wait_with_output()?.stderr).into())
}
