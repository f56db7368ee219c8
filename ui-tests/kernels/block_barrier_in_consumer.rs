//! The consumers wait for the whole block, but its producer never comes.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

#[kernel(architecture = "sm_90")]
fn reverse(block: Block<256>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let (_, out) = out.chunk(block.warpgroup(), 128);
    let mut kept = block.shared::<[f32; 128]>(|_| 0.0);
    block.pipeline::<2, _>(1, |row| a.tile(row, 0)).in_roles(|_, stages| {
        stages.next(|row| block.sync(&mut kept).fill(|i| row[(0, i)]));
        let kept = block.sync(&kept);
        out.fill(|i| kept[127 - i]);
    });
}

fn main() {}
