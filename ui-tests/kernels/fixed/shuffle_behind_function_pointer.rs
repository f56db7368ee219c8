//! A `match` picks the function, so both calls are direct.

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
    let result = match mode {
        0 => keep(warp, value),
        _ => exchange(warp, value),
    };
    out.set(Thread, result);
}

fn main() {}
