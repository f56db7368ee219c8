//! The first block divides the output one way and the rest another, so their pieces overlap.

use warpsafe::prelude::*;

#[kernel]
fn mark(block: Block<64>, out: Output<[i32]>) {
    if block.index() == 0 {
        out.fill(|_| 1);
    } else {
        out.chunk(block, 64).1.fill(|_| 2);
    }
}

fn main() {}
