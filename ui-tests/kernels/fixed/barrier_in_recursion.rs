//! The reduction is a loop.

use warpsafe::prelude::*;

fn reduce(block: Block<64>, partial: &mut SharedBox<[f32; 64]>, mut stride: usize) {
    while stride > 0 {
        let (low, high) = block.sync(&mut *partial).split_at(stride);
        let high = high.read();
        low.each().for_each(|(i, mut sum)| *sum += high[i]);
        stride /= 2;
    }
}

#[kernel]
fn sum(block: Block<64>, half: usize, input: Global<[f32]>, out: Output<[f32]>) {
    let mut partial = block.shared(|i| input[i]);
    reduce(block, &mut partial, half);
    out.set(block, block.sync(&partial)[0]);
}

fn main() {}
