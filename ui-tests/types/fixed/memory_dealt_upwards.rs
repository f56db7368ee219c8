//! It is dealt to the block's warps.

use warpsafe::prelude::*;

#[kernel]
fn clear(block: Block<64>) {
    let mut tile = block.shared::<[i32; 64]>(|_| 1);
    let (_, part) = block.sync(&mut tile).chunk(block.warp(), 32);
    part.fill(|_| 0);
}

fn main() {}
