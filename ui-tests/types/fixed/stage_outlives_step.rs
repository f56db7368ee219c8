//! What is needed later is copied out of the stage.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn last_row(block: Block<128>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let (mut last, at) = (0.0, (0, block.thread()));
    block.pipeline::<2, _>(a.rows(), |row| a.tile(row, 0)).run(|stages| {
        for _ in 0..a.rows() {
            last = stages.next(|row| row[at]);
        }
    });
    out.fill(|_| last);
}

fn main() {}
