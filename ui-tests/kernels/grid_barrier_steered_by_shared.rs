//! A value in shared memory is the same within a block, but each block has its own.

use warpsafe::prelude::*;

#[kernel]
fn relax(block: Block<64>, rounds: Global<[usize]>, cells: Output<[usize]>) {
    let mut cells = cells.boxed();
    let staged = block.shared::<[usize; 1]>(|_| rounds[block.index()]);
    for round in 0..block.sync(&staged)[0] {
        block.grid().sync(&mut cells).fill(|i| i.0 + round);
    }
}

fn main() {}
