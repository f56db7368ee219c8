//! A step ends before the next begins.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn difference(block: Block<128>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let at = (0, block.thread());
    let change = block.pipeline::<2, _>(2, |row| a.tile(row, 0)).run(|stages| {
        let first = stages.next(|first| first[at]);
        stages.next(|second| second[at] - first)
    });
    out.fill(|_| change);
}

fn main() {}
