//! The block filled the box, but only the warp waits, so other warps may still be filling it.

use warpsafe::prelude::*;

#[kernel]
fn reverse(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let tile = block.shared::<[i32; 64]>(|i| input[i]);
    let tile = block.warp().sync(&tile);
    out.set(Thread, tile[63 - block.thread()]);
}

fn main() {}
