//! The scale is an argument.

use warpsafe::prelude::*;

fn scaled(value: f32, scale: f32) -> f32 {
    value * scale
}

#[kernel]
fn scale(_: Block<64>, scale: f32, input: Global<[f32]>, out: Output<[f32]>) {
    out.fill(|i| scaled(input[i], scale));
}

fn main() {}
