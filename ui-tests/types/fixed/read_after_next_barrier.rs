//! The read comes before that barrier.

use warpsafe::prelude::*;

#[kernel]
fn reverse(block: Block<64>, input: Global<[i32]>) {
    let mut tile = block.shared::<[i32; 64]>(|i| input[i]);
    let old = block.sync(&tile)[63 - block.thread()];
    block.sync(&mut tile).fill(|_| old);
}

fn main() {}
