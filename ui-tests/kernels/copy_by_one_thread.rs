//! One thread starts the copy, as in CUDA, so the others would not wait for it.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn fetch(block: Block<128>, a: TensorMap<Tile<f32, 1, 128>>) {
    if block.thread() == 0 {
        block.copy(a.tile(0, 0));
    }
}

fn main() {}
