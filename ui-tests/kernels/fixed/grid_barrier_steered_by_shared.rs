//! The grid reads its number of rounds from global memory.

use warpsafe::prelude::*;

#[kernel]
fn relax(block: Block<64>, rounds: Global<[usize]>, cells: Output<[usize]>) {
    let mut cells = cells.boxed();
    for round in 0..rounds[0] {
        block.grid().sync(&mut cells).fill(|i| i.0 + round);
    }
}

fn main() {}
