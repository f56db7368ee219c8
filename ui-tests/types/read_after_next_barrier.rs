//! The read view is used after the barrier that lets other threads write again.

use warpsafe::prelude::*;

#[kernel]
fn reverse(block: Block<64>, input: Global<[i32]>) {
    let mut tile = block.shared::<[i32; 64]>(|i| input[i]);
    let old = block.sync(&tile);
    block.sync(&mut tile).fill(|i| old[63 - i]);
}

fn main() {}
