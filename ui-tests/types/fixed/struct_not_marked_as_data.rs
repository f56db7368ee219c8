//! The derive checks that.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Ramp {
    step: usize,
}

#[kernel]
fn fill(_: Block<32>, ramp: Ramp, out: Output<[usize]>) {
    out.fill(|i| ramp.step * i.0);
}

fn main() {}
