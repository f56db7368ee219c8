//! Each step starts with the warp's barrier.

use warpsafe::prelude::*;

#[kernel]
fn sum(block: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
    let warp = block.warp();
    let mut partial = warp.shared::<[i32; 64]>(|i| input[i]);
    for stride in [32, 16, 8, 4, 2, 1] {
        let (low, high) = warp.sync(&mut partial).split_at(stride);
        let high = high.read();
        low.each().for_each(|(i, mut sum)| *sum += high[i]);
    }
    out.set(warp, warp.sync(&partial)[0]);
}

fn main() {}
