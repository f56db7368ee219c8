//! Blocks of 16 x 16 each take a tile of the table.

use warpsafe::prelude::*;

#[kernel]
fn number(block: Block<{ 16 * 16 }>, table: Output<Matrix<usize>>) {
    let ((top, left), tile) = table.tile::<16, 16, _>(block);
    tile.fill(|(y, x)| 40 * (top + y) + left + x);
}

fn main() {}
