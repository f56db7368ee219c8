//! A kernel on the CPU, beside a rayon loop.

use super::{clock, row};
use crate::table::Row;
use crate::{Result, timing};
use rayon::prelude::*;
use warpsafe::{Device, Launch};
use warpsafe_examples::elementwise::saxpy;

const LEN: usize = 1 << 24;

pub fn run() -> Result<[Row; 2]> {
    Ok([
        race("one element for each thread", Launch::Threads(LEN))?,
        race("64 blocks, grid-stride", Launch::Blocks(64))?,
    ])
}

fn race(shape: &str, size: Launch) -> Result<Row> {
    let (device, x) = (Device::cpu(), Vec::from_iter((0..LEN).map(|_| fastrand::f32())));
    let (on_device, mut ours, mut theirs) = (device.upload(&x)?, device.upload(&x)?, x.clone());
    let mut in_rayon = || {
        theirs.par_iter_mut().zip(&x).for_each(|(y, x)| *y += 0.5 * x);
        Ok(())
    };
    let times = timing::side_by_side([
        &mut |runs| clock(runs, || Ok(device.launch(saxpy, size, (0.5, &on_device, &mut ours))?), || Ok(())),
        &mut |runs| clock(runs, &mut in_rayon, || Ok(())),
    ])?;
    if device.download(&ours)? != theirs {
        return Err("the CPU executor and rayon disagree".into());
    }
    Ok(row(format!("cpu saxpy/{shape}"), "rayon", times))
}
