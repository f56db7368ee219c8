//! The barrier comes before the test.

use warpsafe::prelude::*;

#[kernel]
fn validate(block: Block<64>, input: Global<[i32]>) {
    let tile = block.shared::<[i32; 64]>(|i| input[i]);
    let tile = block.sync(&tile);
    if input[block.thread()] < 0 {
        panic!("a negative value, in a tile that starts with {}", tile[0]);
    }
}

fn main() {}
