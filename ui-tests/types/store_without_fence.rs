//! The copy engine is handed a tile that has passed a barrier, but no proxy fence.

use warpsafe::prelude::*;
use warpsafe::tensor::{Swizzled, TensorMapMut};

#[kernel(architecture = "sm_90")]
fn squares(block: Block<128>, out: TensorMapMut<Swizzled<f32, 64, 32>>) {
    out.deal::<64, 32>(block, 1).store(block.warpgroup(), |_, mut outbox| {
        let tile = block.shared::<Swizzled<f32, 64, 32>>(|(_, t)| (t * t) as f32);
        outbox.send(block.sync(&tile));
    });
}

fn main() {}
