//! Each block asks for its own length, so their chunks of the grid's output overlap.

use warpsafe::prelude::*;

#[kernel]
fn expand(block: Block<64>, counts: Global<[usize]>, out: Output<[usize]>) {
    let count = counts[block.index()];
    let (_, out) = out.chunk(block, count);
    out.fill(|i| i);
}

fn main() {}
