//! `take_while` ends each lane's iterator at its own first zero, so the lanes shuffle unequally often.

use warpsafe::prelude::*;

#[kernel]
fn pairs(block: Block<32>, input: Global<Matrix<i32>>, out: Output<[i32]>) {
    let warp = block.warp();
    let values = (0..input.rows()).map(|row| input[(row, warp.thread())]);
    let listed = values.take_while(|&value| value != 0);
    out.set(Thread, listed.map(|value| warp.shuffle_xor(value, 1)).sum());
}

fn main() {}
