//! The producer is one thread, but a window is copied by all the threads of a block.

use warpsafe::prelude::*;

#[kernel(architecture = "sm_90")]
fn column_sums(block: Block<256>, a: Global<Matrix<f32>>, out: Output<[f32]>) {
    let (_, out) = out.chunk(block.warpgroup(), 128);
    block.pipeline::<2, _>(a.rows(), |row| a.window::<Tile<f32, 1, 128>>(row, 0)).in_roles(|group, stages| {
        let total = (0..a.rows()).map(|_| stages.next(|row| row[(0, group.thread())])).sum();
        out.fill(|_| total);
    });
}

fn main() {}
