//! The checker beside compute-sanitizer's racecheck, on a tiled matrix product. Each is timed as a whole process.

use crate::table::Row;
use crate::{Result, peer, timing};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};
use warpsafe::Device;
use warpsafe_examples::tiles::matmul;

/// If this variable is set, the program only multiplies matrices of that side.
pub const SIDE: &str = "WARPSAFE_BENCH_SIDE";

pub fn run() -> Result<Vec<Row>> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("matmul.cu"), include_str!("matmul.cu"))?;
    peer::nvcc(directory.path(), &["-O3", "-arch=native", "-lineinfo", "-o", "matmul", "matmul.cu"])?;
    // The last is ten times the work of the first.
    let row = |side: &str| {
        let (mut ours, mut theirs) = (Command::new(env::current_exe()?), Command::new("compute-sanitizer"));
        ours.env(SIDE, side);
        theirs.arg("--tool=racecheck").arg(directory.path().join("matmul")).arg(side);
        let [ours_us, peer_us] = timing::once_each([&mut || clock(&mut ours), &mut || clock(&mut theirs)])?;
        Ok(Row {
            suite: "checker",
            case: format!("matmul {side}"),
            ours_us,
            peer: "racecheck",
            peer_us,
            floor_us: 0.0,
        })
    };
    ["256", "512", "560"].into_iter().map(row).collect()
}

fn clock(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    match command.stdout(Stdio::null()).status() {
        Ok(status) if status.success() => Ok(start.elapsed()),
        failure => Err(format!("{command:?} gave {failure:?}").into()),
    }
}

pub fn multiply(side: &str) -> Result<()> {
    let (device, side) = (Device::checked(), side.parse::<usize>()?);
    let ones = || device.upload(&vec![1.0; side * side])?.into_matrix(side, side);
    let (a, mut c) = (ones()?, ones()?);
    device.launch(matmul, c.tiles(16, 16), (&a, &a, &mut c))?;
    let status = fs::read_to_string("/proc/self/status")?;
    eprintln!("side {side}: {}", status.lines().find(|line| line.starts_with("VmHWM")).unwrap_or_default());
    if device.download(&c)?.iter().all(|&sum| sum == side as f32) {
        Ok(())
    } else {
        Err("a sum is wrong".into())
    }
}
