//! Every warp stores a partial sum, if only a zero.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<128>, sums: Global<[i32]>, out: Output<[i32]>) {
    let (warp, mut total) = (block.warp().index(), 0);
    let partials = block.shared_per_warp(sums.get_or(warp, 0));
    total += block.sync(&partials).iter().sum::<i32>();
    out.set(block, total);
}

fn main() {}
