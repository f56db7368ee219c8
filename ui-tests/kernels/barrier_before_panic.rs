//! A thread may panic alone, but these wait at a barrier first, which the others never reach.

use warpsafe::prelude::*;

#[kernel]
fn validate(block: Block<64>, input: Global<[i32]>) {
    let tile = block.shared::<[i32; 64]>(|i| input[i]);
    if input[block.thread()] < 0 {
        let tile = block.sync(&tile);
        panic!("a negative value, in a tile that starts with {}", tile[0]);
    }
}

fn main() {}
