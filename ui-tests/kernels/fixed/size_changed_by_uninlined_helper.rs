//! The helper gets a value that is the same in all threads.

use warpsafe::prelude::*;

#[inline(never)]
fn grow(len: &mut usize, by: usize) {
    *len += by;
}

#[kernel]
fn mark(block: Block<64>, out: Output<[u32]>) {
    let mut len = 64;
    grow(&mut len, block.threads());
    out.chunk(block, len).1.fill(|_| 1);
}

fn main() {}
