//! One block is to cover a table of 30 x 40, but a block holds at most 1024 threads.

use warpsafe::prelude::*;

#[kernel]
fn number(block: Block<{ 30 * 40 }>, table: Output<Matrix<usize>>) {
    let ((top, left), tile) = table.tile::<30, 40, _>(block);
    tile.fill(|(y, x)| 40 * (top + y) + left + x);
}

fn main() {}
