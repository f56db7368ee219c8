//! All blocks reach the barrier, and the first does the work after it.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<64>, partials: Output<[usize]>, out: Output<[usize]>) {
    let (grid, mut partials) = (block.grid(), partials.boxed());
    grid.sync(&mut partials).set(block, block.index());
    let partials = grid.sync(&partials);
    let total = if block.index() == 0 { partials.iter().sum() } else { 0 };
    out.set(block, total);
}

fn main() {}
