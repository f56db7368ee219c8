//! The copy engine would write rows with no gaps, and the kernel read them with gaps.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn first_column(block: Block<32>, a: TensorMap<Tile<f32, 32, 32, 1>>, out: Output<[f32]>) {
    _ = (block, a, out);
}

fn main() {}
