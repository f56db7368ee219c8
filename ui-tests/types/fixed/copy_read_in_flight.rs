//! The box exists once the copy has landed, and the barrier opens it.

use warpsafe::prelude::*;

#[kernel(architecture = "sm_80")]
fn add_bias(block: Block<64>, input: Global<Matrix<f32>>, biases: Global<[f32]>, out: Output<Matrix<f32>>) {
    let ((row, col), mut out) = out.mine();
    let (bias, own) = block.copy_while(biases.window::<32>(0), || input[(row, col)]);
    *out = own + block.sync(&bias)[col];
}

fn main() {}
