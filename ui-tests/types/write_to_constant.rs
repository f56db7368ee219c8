//! A `Constant` is the launch's own copy of a value, which nothing can write.

use warpsafe::prelude::*;

#[kernel]
fn weigh(_: Block<32>, weights: Constant<[f32; 4]>, out: Output<[f32]>) {
    weights[0] = 1.0;
    out.fill(|i| weights[i.0 % 4]);
}

fn main() {}
