//! `filter` keeps other elements in each lane, so the lanes reach the shuffle at different times.

use warpsafe::prelude::*;

#[kernel]
fn pairs(block: Block<32>, input: Global<Matrix<i32>>, out: Output<[i32]>) {
    let warp = block.warp();
    let values = (0..input.rows()).map(|row| input[(row, warp.thread())]);
    let total = values.filter(|&value| value > 0).map(|value| warp.shuffle_xor(value, 1)).sum();
    out.set(Thread, total);
}

fn main() {}
