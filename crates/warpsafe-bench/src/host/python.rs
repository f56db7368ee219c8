//! The example extension, beside CuPy's `RawKernel`.

use super::row;
use crate::Result;
use crate::table::Row;
use std::process::{Command, Stdio};

pub fn run() -> Result<Vec<Row>> {
    let output =
        Command::new("python3").args(["-c", include_str!("calls.py")]).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run python3: {error}"))?;
    if !output.status.success() {
        return Err(
            "it needs PyTorch, CuPy and examples/python installed. `--no-torch` runs without them".into()
        );
    }
    let parse = |line: &str| match Vec::from_iter(line.split('\t'))[..] {
        [case, ours, theirs] => Ok(row(case.into(), "RawKernel", [ours.parse()?, theirs.parse()?])),
        _ => Err(format!("python3 printed {line:?}").into()),
    };
    String::from_utf8(output.stdout)?.lines().map(parse).collect()
}
