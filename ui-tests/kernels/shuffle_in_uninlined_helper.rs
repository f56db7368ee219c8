//! `#[inline(never)]` hides nothing: the lanes with a zero skip the helper, and so its shuffle.

use warpsafe::prelude::*;

#[inline(never)]
fn neighbour(warp: Warp, value: i32) -> i32 {
    warp.shuffle_xor(value, 1)
}

#[kernel]
fn ratios(block: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
    let value = input[block.thread()];
    let ratio = if value > 0 { neighbour(block.warp(), value) / value } else { 0 };
    out.set(Thread, ratio);
}

fn main() {}
