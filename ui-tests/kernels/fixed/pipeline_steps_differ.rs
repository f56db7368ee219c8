//! Both blocks take the same steps.

use warpsafe::prelude::*;
use warpsafe::tensor::{Swizzled, TensorMap};

#[kernel(architecture = "sm_90")]
fn skim(cluster: Cluster<2, 256>, a: TensorMap<Swizzled<f32, 8, 64>>) {
    let steps = a.rows() / 8;
    cluster.pipeline::<2, _>(steps, |step| a.tile(8 * step, 0).multicast()).in_roles(|_, _| {});
}

fn main() {}
