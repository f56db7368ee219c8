//! One thread loads the flag for the block, and shares it through a box.

use warpsafe::prelude::*;

#[kernel]
fn search(block: Block<64>, input: Global<[u32]>, found: Output<[u32]>) {
    let found = found.atomic();
    let tile = block.shared::<[u32; 64]>(|_| input[block.grid().thread()]);
    let seen = block.shared::<[u32; 1]>(|_| found[0].get());
    if block.sync(&seen)[0] == 0 {
        let tile = block.sync(&tile);
        found[0].max(tile[63 - block.thread()]);
    }
}

fn main() {}
