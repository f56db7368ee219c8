//! The whole grid writes the buffer, but only the block waits, so other blocks may still be writing it.

use warpsafe::prelude::*;

#[kernel]
fn last(block: Block<64>, cells: Output<[usize]>, out: Output<[usize]>) {
    let mut cells = cells.boxed();
    block.grid().sync(&mut cells).fill(|i| i.0);
    let cells = block.sync(&cells);
    out.set(block, cells[cells.len() - 1]);
}

fn main() {}
