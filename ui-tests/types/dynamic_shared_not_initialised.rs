//! Dynamic shared memory is read before it is given values.

use warpsafe::prelude::*;

#[kernel]
fn add(block: Block<32>, x: f64, out: Output<[f64]>, room: DynShared<f64>) {
    out.set(block, room[0] + x);
}

fn main() {}
