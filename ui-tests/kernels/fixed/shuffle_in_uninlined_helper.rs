//! All lanes call the helper.

use warpsafe::prelude::*;

#[inline(never)]
fn neighbour(warp: Warp, value: i32) -> i32 {
    warp.shuffle_xor(value, 1)
}

#[kernel]
fn ratios(block: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
    let value = input[block.thread()];
    let other = neighbour(block.warp(), value);
    let ratio = if value > 0 { other / value } else { 0 };
    out.set(Thread, ratio);
}

fn main() {}
