//! A block's memory is dealt to each block, as if the block were the grid.

use warpsafe::prelude::*;

#[kernel]
fn clear(block: Block<64>) {
    let mut tile = block.shared::<[i32; 64]>(|_| 1);
    let (_, part) = block.sync(&mut tile).chunk(block, 32);
    part.fill(|_| 0);
}

fn main() {}
