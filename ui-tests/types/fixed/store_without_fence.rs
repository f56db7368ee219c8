//! The outbox fills its own tile, and fences it before the store.

use warpsafe::prelude::*;
use warpsafe::tensor::{Swizzled, TensorMapMut};

#[kernel(architecture = "sm_90")]
fn squares(block: Block<128>, out: TensorMapMut<Swizzled<f32, 64, 32>>) {
    out.deal::<64, 32>(block, 1).store(block.warpgroup(), |_, mut outbox| {
        outbox.send_with(|(_, t)| (t * t) as f32);
    });
}

fn main() {}
