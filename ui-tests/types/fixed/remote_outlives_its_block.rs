//! The read comes before the barrier at the end of `share`.

use warpsafe::prelude::*;

#[kernel(architecture = "sm_90")]
fn neighbours(cluster: Cluster<2, 64>, input: Global<[u32]>, out: Output<[u32]>) {
    let own = cluster.block().shared::<[u32; 64]>(|i| input.get_or(64 * cluster.rank() + i, 0));
    let theirs = cluster.share(&own, |all| all.of(1 - cluster.rank())[63]);
    out.fill(|_| theirs);
}

fn main() {}
