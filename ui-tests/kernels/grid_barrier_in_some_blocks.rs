//! Whole blocks take the branch, but the grid's barrier needs every block.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<64>, partials: Output<[usize]>, out: Output<[usize]>) {
    let (grid, mut partials) = (block.grid(), partials.boxed());
    grid.sync(&mut partials).set(block, block.index());
    let total = if block.index() == 0 { grid.sync(&partials).iter().sum() } else { 0 };
    out.set(block, total);
}

fn main() {}
