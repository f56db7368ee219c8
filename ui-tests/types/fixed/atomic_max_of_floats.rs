//! `update` makes one from compare-and-swap.

use warpsafe::prelude::*;

#[kernel]
fn largest(block: Block<32>, input: Global<[f32]>, out: Output<[f32]>) {
    let value = input[block.thread()];
    out.atomic()[0].update(|old| old.max(value));
}

fn main() {}
