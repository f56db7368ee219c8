//! The slots start at zero.

use warpsafe::prelude::*;

#[kernel]
fn add(block: Block<32>, x: f64, out: Output<[f64]>) {
    let slots = block.shared::<[f64; 4]>(|_| 0.0);
    out.set(block, block.sync(&slots)[0] + x);
}

fn main() {}
