//! `fill` calls its closure once for each element, so at a ragged end only some lanes shuffle.

use warpsafe::prelude::*;

#[kernel]
fn swap_pairs(block: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
    let value = input.get_or(block.grid().thread(), 0);
    out.fill(|_| block.warp().shuffle_xor(value, 1));
}

fn main() {}
