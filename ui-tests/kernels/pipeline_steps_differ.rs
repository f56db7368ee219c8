//! The blocks of a cluster take different numbers of steps, so one waits for the other's share for ever.

use warpsafe::prelude::*;
use warpsafe::tensor::{Swizzled, TensorMap};

#[kernel(architecture = "sm_90")]
fn skim(cluster: Cluster<2, 256>, a: TensorMap<Swizzled<f32, 8, 64>>) {
    let steps = a.rows() / 8 + cluster.rank();
    cluster.pipeline::<2, _>(steps, |step| a.tile(8 * step, 0).multicast()).in_roles(|_, _| {});
}

fn main() {}
