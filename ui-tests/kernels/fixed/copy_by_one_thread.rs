//! The whole block asks for the copy, and one of its threads starts it.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn fetch(block: Block<128>, a: TensorMap<Tile<f32, 1, 128>>) {
    block.copy(a.tile(0, 0));
}

fn main() {}
