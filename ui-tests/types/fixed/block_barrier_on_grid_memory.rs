//! The grid waits.

use warpsafe::prelude::*;

#[kernel]
fn last(block: Block<64>, cells: Output<[usize]>, out: Output<[usize]>) {
    let mut cells = cells.boxed();
    block.grid().sync(&mut cells).fill(|i| i.0);
    let cells = block.grid().sync(&cells);
    out.set(block, cells[cells.len() - 1]);
}

fn main() {}
