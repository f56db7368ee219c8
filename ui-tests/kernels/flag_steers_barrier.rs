//! All threads load one flag, but another block can set it between their loads.

use warpsafe::prelude::*;

#[kernel]
fn search(block: Block<64>, input: Global<[u32]>, found: Output<[u32]>) {
    let found = found.atomic();
    let tile = block.shared::<[u32; 64]>(|_| input[block.grid().thread()]);
    if found[0].get() == 0 {
        let tile = block.sync(&tile);
        found[0].max(tile[63 - block.thread()]);
    }
}

fn main() {}
