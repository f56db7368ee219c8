//! What the host pays: for a launch, and for running a kernel on the CPU.

use crate::peer::Peer;
use crate::table::Row;
use crate::{Result, timing};
use cudarc::driver::{DevicePtr, result};
use rayon::prelude::*;
use std::time::Instant;
use warpsafe::{Device, Launch};
use warpsafe_examples::elementwise::saxpy;

const SAXPY: &str = concat!(include_str!("twins/cuda/common.cu"), include_str!("twins/cuda/lines.cu"));

pub fn run() -> Result<Vec<Row>> {
    Ok(vec![
        launch()?,
        executor("one element for each thread", 1 << 24, Launch::Threads(1 << 24))?,
        executor("64 blocks, grid-stride", 1 << 24, Launch::Blocks(64))?,
    ])
}

/// The wall time of `runs` calls.
fn clock(runs: u32, mut work: impl FnMut() -> Result<()>) -> Result<std::time::Duration> {
    let start = Instant::now();
    (0..runs).try_for_each(|_| work())?;
    Ok(start.elapsed())
}

/// Only the host's time is counted: each side waits for the GPU after its clock stops.
fn launch() -> Result<Row> {
    let (device, peer) = (Device::gpu(0)?, Peer::open()?);
    let (x, mut y) = (device.zeros(1)?, device.zeros(1)?);
    let (function, buffer) =
        (peer.compile(SAXPY)?.load_function("saxpy")?, peer.stream.alloc_zeros::<f32>(2)?);
    let (mut a, mut from, mut len) = (1.0_f32, buffer.device_ptr(&peer.stream).0, 1_usize);
    let mut to = from + 4;
    let mut arguments =
        [(&raw mut a).cast(), (&raw mut from).cast(), (&raw mut to).cast(), (&raw mut len).cast()];
    // SAFETY: these are the twin's four arguments.
    let mut bare = || unsafe {
        Ok(result::launch_kernel(
            function.cu_function(),
            (1, 1, 1),
            (256, 1, 1),
            0,
            peer.stream.cu_stream(),
            &mut arguments,
        )?)
    };
    let [ours_us, peer_us] = timing::side_by_side([
        &mut |runs| {
            let time = clock(runs, || Ok(device.launch(saxpy, Launch::Blocks(1), (1.0, &x, &mut y))?));
            device.synchronize().map_or_else(|error| Err(error.into()), |()| time)
        },
        &mut |runs| {
            let time = clock(runs, &mut bare);
            peer.stream.synchronize().map_or_else(|error| Err(error.into()), |()| time)
        },
    ])?;
    Ok(Row { suite: "host", case: "launch".into(), ours_us, peer: "driver", peer_us, floor_us: peer_us })
}

fn executor(shape: &str, len: usize, size: Launch) -> Result<Row> {
    let (device, x) = (Device::cpu(), Vec::from_iter((0..len).map(|_| fastrand::f32())));
    let (on_device, mut ours, mut theirs) = (device.upload(&x)?, device.upload(&x)?, x.clone());
    let [ours_us, peer_us] = timing::side_by_side([
        &mut |runs| clock(runs, || Ok(device.launch(saxpy, size, (0.5, &on_device, &mut ours))?)),
        &mut |runs| {
            clock(runs, || {
                theirs.par_iter_mut().zip(&x).for_each(|(y, x)| *y += 0.5 * x);
                Ok(())
            })
        },
    ])?;
    if device.download(&ours)? != theirs {
        return Err("the CPU executor and rayon disagree".into());
    }
    Ok(Row {
        suite: "host",
        case: format!("cpu saxpy/{shape}"),
        ours_us,
        peer: "rayon",
        peer_us,
        floor_us: peer_us,
    })
}
