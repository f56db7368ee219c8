//! The hardware has no atomic maximum of floats.

use warpsafe::prelude::*;

#[kernel]
fn largest(block: Block<32>, input: Global<[f32]>, out: Output<[f32]>) {
    let value = input[block.thread()];
    out.atomic()[0].max(value);
}

fn main() {}
