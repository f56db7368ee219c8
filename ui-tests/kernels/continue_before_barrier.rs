//! Threads with nothing to add go on to the next round, and skip this round's barrier.

use warpsafe::prelude::*;

#[kernel]
fn sum(block: Block<64>, input: Global<[f32]>, out: Output<[f32]>) {
    let mut partial = block.shared::<[f32; 64]>(|i| input[i]);
    for stride in [32, 16, 8, 4, 2, 1] {
        if block.thread() >= stride {
            continue;
        }
        let (low, high) = block.sync(&mut partial).split_at(stride);
        let high = high.read();
        low.each().for_each(|(i, mut sum)| *sum += high[i]);
    }
    out.set(block, block.sync(&partial)[0]);
}

fn main() {}
