//! The helper changes the size through a reference, and by a different amount in each thread.

use warpsafe::prelude::*;

#[inline(never)]
fn grow(len: &mut usize, by: usize) {
    *len += by;
}

#[kernel]
fn mark(block: Block<64>, out: Output<[u32]>) {
    let mut len = 64;
    grow(&mut len, block.thread());
    out.chunk(block, len).1.fill(|_| 1);
}

fn main() {}
