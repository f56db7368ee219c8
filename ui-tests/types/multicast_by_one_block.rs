//! A multicast writes into other blocks, which may still be reading that stage.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn first_row(cluster: Cluster<2, 256>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let (_, out) = out.chunk(cluster.block().warpgroup(), 128);
    cluster.block().pipeline::<2, _>(1, |row| a.tile(row, 0).multicast()).in_roles(|group, stages| {
        stages.next(|row| out.fill(|_| row[(0, group.thread())]));
    });
}

fn main() {}
