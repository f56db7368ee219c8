//! One thread can start a copy by TMA.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn column_sums(block: Block<256>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let (_, out) = out.chunk(block.warpgroup(), 128);
    block.pipeline::<2, _>(a.rows(), |row| a.tile(row, 0)).in_roles(|group, stages| {
        let total = (0..a.rows()).map(|_| stages.next(|row| row[(0, group.thread())])).sum();
        out.fill(|_| total);
    });
}

fn main() {}
