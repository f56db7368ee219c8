//! Positions are stored.

use warpsafe::prelude::*;

#[kernel]
fn rows(block: Block<32>, input: Global<Matrix<i32>>) {
    let _rows = block.shared::<[usize; 32]>(|i| i * input.cols());
}

fn main() {}
