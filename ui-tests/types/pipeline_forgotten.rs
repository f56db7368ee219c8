//! The running pipeline is forgotten, so that its copies would land in a later box.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn first_row(block: Block<128>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    block.pipeline::<3, _>(a.rows(), |row| a.tile(row, 0)).run(|stages| {
        stages.next(|row| out.fill(|_| row[(0, block.thread())]));
        std::mem::forget(*stages);
    });
}

fn main() {}
