//! All blocks take one length, and each uses as much of it as it needs.

use warpsafe::prelude::*;

#[kernel]
fn expand(block: Block<64>, counts: Global<[usize]>, out: Output<[usize]>) {
    let count = counts[block.index()];
    let (_, out) = out.chunk(block, 64);
    out.split_at(count).0.fill(|i| i);
}

fn main() {}
