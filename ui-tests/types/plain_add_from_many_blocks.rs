//! Several blocks add to each cell with a plain load and store, so additions can be lost.

use warpsafe::prelude::*;

#[kernel]
fn fold(block: Block<32>, input: Global<Matrix<f32>>, mut totals: Output<[f32]>) {
    let (row, col) = (block.index(), block.thread());
    totals[row % 2 * 32 + col] += input[(row, col)];
}

fn main() {}
