//! Threads with nothing to add pass the barrier first.

use warpsafe::prelude::*;

#[kernel]
fn sum(block: Block<64>, input: Global<[f32]>, out: Output<[f32]>) {
    let mut partial = block.shared::<[f32; 64]>(|i| input[i]);
    for stride in [32, 16, 8, 4, 2, 1] {
        let (low, high) = block.sync(&mut partial).split_at(stride);
        let high = high.read();
        low.each().for_each(|(i, mut sum)| *sum += high[i]);
    }
    out.set(block, block.sync(&partial)[0]);
}

fn main() {}
