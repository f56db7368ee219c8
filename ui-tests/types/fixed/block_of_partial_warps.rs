//! The block is two whole warps.

use warpsafe::prelude::*;

#[kernel]
fn pairs(block: Block<64>, out: Output<[usize]>) {
    out.set(Thread, block.warp().shuffle_xor(block.thread(), 16));
}

fn main() {}
