//! Taking the next step refills the stage that is still being read.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn difference(block: Block<128>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let at = (0, block.thread());
    let change = block.pipeline::<2, _>(2, |row| a.tile(row, 0)).run(|stages| {
        stages.next(|first| stages.next(|second| second[at] - first[at]))
    });
    out.fill(|_| change);
}

fn main() {}
