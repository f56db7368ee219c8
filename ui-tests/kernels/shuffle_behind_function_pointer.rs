//! The function is picked from a table at run time, so the build cannot follow the call to its shuffle.

use warpsafe::prelude::*;

fn keep(_: Warp, value: i32) -> i32 {
    value
}

fn exchange(warp: Warp, value: i32) -> i32 {
    warp.shuffle_xor(value, 1)
}

#[kernel]
fn apply(block: Block<32>, mode: usize, input: Global<[i32]>, out: Output<[i32]>) {
    let (warp, value) = (block.warp(), input[block.thread()]);
    let result = [keep, exchange][mode](warp, value);
    out.set(Thread, result);
}

fn main() {}
