//! All lanes shuffle, and half of them use the result.

use warpsafe::prelude::*;

#[kernel]
fn fold(block: Block<32>, input: Global<[f32]>, out: Output<[f32]>) {
    let warp = block.warp();
    let mut value = input[warp.thread()];
    let upper = warp.shuffle_down(value, 16);
    if warp.thread() < 16 {
        value += upper;
    }
    out.set(Thread, value);
}

fn main() {}
