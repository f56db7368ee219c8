//! The bias is read while it is still on its way.

use warpsafe::prelude::*;

#[kernel(architecture = "sm_80")]
fn add_bias(block: Block<64>, input: Global<Matrix<f32>>, biases: Global<[f32]>, out: Output<Matrix<f32>>) {
    let ((row, col), mut out) = out.mine();
    let (bias, sum) = block.copy_while(biases.window::<32>(0), || input[(row, col)] + block.sync(&bias)[col]);
    *out = sum;
}

fn main() {}
