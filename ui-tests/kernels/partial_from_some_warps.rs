//! The warps past the end store no partial sum, so their slots would keep whatever was there.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<128>, sums: Global<[i32]>, out: Output<[i32]>) {
    let (warp, mut total) = (block.warp().index(), 0);
    if warp < sums.len() {
        let partials = block.shared_per_warp(sums[warp]);
        total += block.sync(&partials).iter().sum::<i32>();
    }
    out.set(block, total);
}

fn main() {}
