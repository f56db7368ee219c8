//! The constant is passed with each launch.

use warpsafe::prelude::*;

#[kernel]
fn weigh(_: Block<32>, weights: Constant<[f32; 4]>, out: Output<[f32]>) {
    out.fill(|i| weights[i.0 % 4]);
}

fn main() {}
