//! It is filled, and then opened at a barrier.

use warpsafe::prelude::*;

#[kernel]
fn add(block: Block<32>, x: f64, out: Output<[f64]>, room: DynShared<f64>) {
    out.set(block, block.sync(&room.init(|_| 0.0))[0] + x);
}

fn main() {}
