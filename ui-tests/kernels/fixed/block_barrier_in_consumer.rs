//! A consumer waits only for its own warpgroup.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn reverse(block: Block<256>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let (_, out) = out.chunk(block.warpgroup(), 128);
    let mut kept = block.warpgroup().shared::<[f32; 128]>(|_| 0.0);
    block.pipeline::<2, _>(1, |row| a.tile(row, 0)).in_roles(|group, stages| {
        stages.next(|row| group.sync(&mut kept).fill(|i| row[(0, i)]));
        let kept = group.sync(&kept);
        out.fill(|i| kept[127 - i]);
    });
}

fn main() {}
