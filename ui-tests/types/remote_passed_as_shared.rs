//! Another block's memory is taken for this block's, whose instructions cannot reach it.

use warpsafe::prelude::*;

fn last(tile: Shared<[u32; 64]>) -> u32 {
    tile[63]
}

#[kernel(architecture = "sm_90")]
fn neighbours(cluster: Cluster<2, 64>, input: Global<[u32]>, out: Output<[u32]>) {
    let own = cluster.block().shared::<[u32; 64]>(|i| input.get_or(64 * cluster.rank() + i, 0));
    let theirs = cluster.share(&own, |all| last(all.of(1 - cluster.rank())));
    out.fill(|_| theirs);
}

fn main() {}
