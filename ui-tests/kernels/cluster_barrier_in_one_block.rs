//! One block reads the other's memory, but the other does not wait for it.

use warpsafe::prelude::*;

#[kernel(architecture = "sm_90")]
fn gather(cluster: Cluster<2, 64>, input: Global<[u32]>, out: Output<[u32]>) {
    let own = cluster.block().shared::<[u32; 64]>(|i| input.get_or(64 * cluster.rank() + i, 0));
    let theirs = if cluster.rank() == 0 { cluster.share(&own, |all| all.of(1)[0]) } else { 0 };
    out.fill(|_| theirs);
}

fn main() {}
