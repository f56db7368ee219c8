//! Both sizes are the same in all threads, but the choice between them is not.

use warpsafe::prelude::*;

#[kernel]
fn mark(block: Block<64>, narrow: usize, wide: usize, out: Output<[u32]>) {
    let len = if block.thread() < 32 { narrow } else { wide };
    let (_, out) = out.chunk(block, len);
    out.fill(|_| 1);
}

fn main() {}
