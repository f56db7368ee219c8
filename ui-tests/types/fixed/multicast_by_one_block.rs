//! The cluster's pipeline refills a stage only when all its blocks have freed it.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn first_row(cluster: Cluster<2, 256>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let (_, out) = out.chunk(cluster.block().warpgroup(), 128);
    cluster.pipeline::<2, _>(1, |row| a.tile(row, 0).multicast()).in_roles(|group, stages| {
        stages.next(|row| out.fill(|_| row[(0, group.thread())]));
    });
}

fn main() {}
