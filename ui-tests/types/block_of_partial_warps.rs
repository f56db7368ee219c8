//! A block of 48 threads has half a warp, whose shuffles would read from lanes that do not exist.

use warpsafe::prelude::*;

#[kernel]
fn pairs(block: Block<48>, out: Output<[usize]>) {
    out.set(Thread, block.warp().shuffle_xor(block.thread(), 16));
}

fn main() {}
