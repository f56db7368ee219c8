//! Streams, graphs and the rest of the host's side. A GPU is held back first, so that a missing wait shows.

mod failures;
mod graphs;
mod overlap;
mod pinned;
mod queries;
mod slices;
mod streams;
mod threads;

use crate::harness::*;
use warpsafe::prelude::*;

#[kernel]
fn idle(_: Block<32>, rounds: u32, out: Output<[u32]>) {
    out.fill(|_| (0..rounds).fold(1_u32, |x, round| x.wrapping_mul(x) ^ round));
}

/// Keeps a GPU's stream busy for some tens of milliseconds.
fn hold_back(stream: &Device) -> Result {
    stream.launch(idle, Launch::Blocks(1), (if stream.is_gpu() { 1 << 22 } else { 1 }, &mut stream.zeros(1)?))
}

#[kernel]
fn add(_: Block<256>, step: i32, input: Global<[i32]>, out: Output<[i32]>) {
    out.fill(|i| input[i] + step);
}

#[kernel]
fn bump(_: Block<256>, step: i32, out: Output<[i32]>) {
    out.each().for_each(|(_, mut element)| *element += step);
}

const FOUR: Launch = Launch::Blocks(4);
const LEN: usize = 1024;

/// The device, and two more streams that have loaded the kernels, since loading may wait for the GPU.
fn on_streams(test: impl Fn(&Device, &Device, &Device) -> Result) {
    on_each_device(|device| {
        let (a, b) = (device.stream()?, device.stream()?);
        for stream in [device, &a, &b] {
            stream.occupancy(idle, 0).and(stream.occupancy(add, 0)).and(stream.occupancy(bump, 0))?;
        }
        test(device, &a, &b).and(a.synchronize()).and(b.synchronize())
    });
}

fn counting(device: &Device, len: usize) -> Result<Buffer<[i32]>> {
    device.upload(&Vec::from_iter(0..len as i32))
}
