//! Only five of the eight slots get a product, but all eight are summed.

use warpsafe::prelude::*;

#[kernel]
fn dot(block: Block<32>, a: Global<[f32]>, b: Global<[f32]>, out: Output<[f32]>) {
    let products = block.shared::<[f32; 8]>(|i| {
        if i < 5 {
            a[i] * b[i]
        }
    });
    out.set(block, block.sync(&products).iter().sum());
}

fn main() {}
