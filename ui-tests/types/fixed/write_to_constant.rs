//! The thread changes a copy of its own.

use warpsafe::prelude::*;

#[kernel]
fn weigh(_: Block<32>, weights: Constant<[f32; 4]>, out: Output<[f32]>) {
    let mut weights = *weights;
    weights[0] = 1.0;
    out.fill(|i| weights[i.0 % 4]);
}

fn main() {}
