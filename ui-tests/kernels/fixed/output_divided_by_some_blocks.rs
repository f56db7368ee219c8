//! All blocks divide the output in one way, and then fill their pieces differently.

use warpsafe::prelude::*;

#[kernel]
fn mark(block: Block<64>, out: Output<[i32]>) {
    let (_, out) = out.chunk(block, 64);
    if block.index() == 0 {
        out.fill(|_| 1);
    } else {
        out.fill(|_| 2);
    }
}

fn main() {}
