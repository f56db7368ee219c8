//! The whole of the first warp takes the branch, but a block's barrier needs the other warps too.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<128>, input: Global<[i32]>, out: Output<[i32]>) {
    let partials = block.shared_per_warp(input[block.warp().index()]);
    let mut total = 0;
    if block.warp().index() == 0 {
        total = block.sync(&partials).iter().sum();
    }
    out.set(block, total);
}

fn main() {}
