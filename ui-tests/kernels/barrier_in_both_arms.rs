//! Each arm has a barrier, but they are two barriers, and half of the block misses each.

use warpsafe::prelude::*;

#[kernel]
fn ends(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let tile = block.shared::<[i32; 64]>(|i| input[i]);
    let end = if block.thread() < 32 { block.sync(&tile)[0] } else { block.sync(&tile)[63] };
    out.set(Thread, end);
}

fn main() {}
