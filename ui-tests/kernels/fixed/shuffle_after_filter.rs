//! The shuffle comes before the filter.

use warpsafe::prelude::*;

#[kernel]
fn pairs(block: Block<32>, input: Global<Matrix<i32>>, out: Output<[i32]>) {
    let warp = block.warp();
    let values = (0..input.rows()).map(|row| input[(row, warp.thread())]);
    let total = values.map(|value| warp.shuffle_xor(value, 1)).filter(|&value| value > 0).sum();
    out.set(Thread, total);
}

fn main() {}
