//! The additions are atomic.

use warpsafe::prelude::*;

#[kernel]
fn fold(block: Block<32>, input: Global<Matrix<f32>>, totals: Output<[f32]>) {
    let (row, col) = (block.index(), block.thread());
    totals.atomic()[row % 2 * 32 + col].add(input[(row, col)]);
}

fn main() {}
