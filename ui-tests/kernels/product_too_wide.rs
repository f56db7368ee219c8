//! Four warpgroups cannot each hold 64 x 256 sums.

use warpsafe::prelude::*;
use warpsafe::tensor::Swizzled;

#[kernel(architecture = "sm_90a")]
fn multiply(block: Block<512>, points: Global<Matrix<f32>>, c: Output<Matrix<f32>>) {
    let (group, points) = (block.warpgroup(), block.copy(points.window::<Swizzled<f32, 256, 32>>(0, 0)));
    let points = block.sync(&points);
    let sums = group.product(points.part::<64, 32>(group.index(), 0), points.transposed());
    c.tile::<64, 256, _>(group).1.store(&sums);
}

fn main() {}
