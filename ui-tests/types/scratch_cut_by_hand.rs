//! The scratch memory is cut at byte offsets, which puts an `f64` at offset 4.

use warpsafe::prelude::*;

#[kernel]
fn store(block: Block<32>, scratch: DynShared<u8>) {
    let mut scratch = scratch.init(|_| 0);
    let (_count, total) = block.sync(&mut scratch).split_at(4);
    total.cast::<f64>().fill(|_| 0.5);
}

fn main() {}
