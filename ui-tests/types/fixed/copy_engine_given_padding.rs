//! A swizzle spreads a column over the banks, and the copy engine knows it.

use warpsafe::prelude::*;
use warpsafe::tensor::{Swizzled, TensorMap};

#[kernel(architecture = "sm_90")]
fn first_column(block: Block<32>, a: TensorMap<Swizzled<f32, 32, 32>>, out: Output<[f32]>) {
    let a = block.copy(a.tile(0, 0));
    let a = block.sync(&a);
    out.fill(|_| a[(block.thread(), 0)]);
}

fn main() {}
