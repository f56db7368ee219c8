//! A is filled again while the tensor cores are still reading it.

use warpsafe::prelude::*;
use warpsafe::tensor::{Accumulator, Swizzled};

#[kernel(architecture = "sm_90a")]
fn multiply(block: Block<128>, a: Global<Matrix<f32>>, b: Global<Matrix<f32>>, c: Output<Matrix<f32>>) {
    let group = block.warpgroup();
    let mut own = block.copy(a.window::<Swizzled<f32, 64, 32>>(0, 0));
    let b = block.copy(b.window::<Swizzled<f32, 64, 32>>(0, 0));
    let (first, b) = block.sync((&own, &b));
    let mut sums = Accumulator::zero(group);
    group.mma_while(&mut sums, first, b.transposed(), || block.sync(&mut own).fill(|_| 1.0));
    group.mma(&mut sums, block.sync(&own), b.transposed());
    c.tile::<64, 64, _>(group).1.store(&sums);
}

fn main() {}
