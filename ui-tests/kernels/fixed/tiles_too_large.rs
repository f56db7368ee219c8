//! The tiles are smaller.

use warpsafe::prelude::*;

const SIDE: usize = 64;

#[kernel]
fn add(block: Block<256>, input: Global<Matrix<f32>>, out: Output<[f32]>) {
    let a = block.shared::<Tile<f32, SIDE, SIDE>>(|at| input.get_or(at, 0.0));
    let b = block.shared::<Tile<f32, SIDE, SIDE>>(|at| input.get_or(at, 1.0));
    let (a, b) = block.sync((&a, &b));
    out.set(block, a[(0, 1)] + b[(1, 0)]);
}

fn main() {}
