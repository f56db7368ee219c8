//! Another block's memory is read when that block may have ended.

use warpsafe::prelude::*;

#[kernel(architecture = "sm_90")]
fn neighbours(cluster: Cluster<2, 64>, input: Global<[u32]>, out: Output<[u32]>) {
    let own = cluster.block().shared::<[u32; 64]>(|i| input.get_or(64 * cluster.rank() + i, 0));
    let theirs = cluster.share(&own, |all| all.of(1 - cluster.rank()));
    out.fill(|_| theirs[63]);
}

fn main() {}
