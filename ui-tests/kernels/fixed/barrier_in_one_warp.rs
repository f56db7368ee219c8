//! All warps reach the barrier, and the first does the work after it.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<128>, input: Global<[i32]>, out: Output<[i32]>) {
    let partials = block.shared_per_warp(input[block.warp().index()]);
    let partials = block.sync(&partials);
    let mut total = 0;
    if block.warp().index() == 0 {
        total = partials.iter().sum();
    }
    out.set(block, total);
}

fn main() {}
