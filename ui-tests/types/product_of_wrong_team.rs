//! The sums lie in one warp's registers, but `wgmma` spreads them over four warps.

use warpsafe::prelude::*;
use warpsafe::tensor::{Accumulator, Swizzled};

#[kernel(architecture = "sm_90a")]
fn multiply(block: Block<128>, a: Global<Matrix<f32>>, b: Global<Matrix<f32>>, c: Output<Matrix<f32>>) {
    let group = block.warpgroup();
    let a = block.copy(a.window::<Swizzled<f32, 64, 32>>(0, 0));
    let b = block.copy(b.window::<Swizzled<f32, 64, 32>>(0, 0));
    let (a, b) = block.sync((&a, &b));
    let mut sums = Accumulator::<64, 64, _>::zero(block.warp());
    group.mma(&mut sums, a, b.transposed());
    c.tile::<64, 64, _>(block.warp()).1.store(&sums);
}

fn main() {}
