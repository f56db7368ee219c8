//! A parameter makes the choice.

use warpsafe::prelude::*;

#[kernel]
fn mark(block: Block<64>, narrow: usize, wide: usize, out: Output<[u32]>) {
    let len = if wide > 8 { narrow } else { wide };
    let (_, out) = out.chunk(block, len);
    out.fill(|_| 1);
}

fn main() {}
