//! The slots are never given a value, so they hold whatever the last launch left there.

use warpsafe::prelude::*;

#[kernel]
fn add(block: Block<32>, x: f64, out: Output<[f64]>) {
    let slots = block.shared_uninit::<[f64; 4]>();
    out.set(block, slots[0] + x);
}

fn main() {}
