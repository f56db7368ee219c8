//! The whole block swaps the boxes, or none of it does.

use warpsafe::prelude::*;

#[kernel]
fn step(block: Block<64>, input: Global<[i32]>) {
    let mut old = block.shared::<[i32; 64]>(|i| input[i]);
    let mut new = block.shared::<[i32; 64]>(|_| 0);
    if block.index() < 3 {
        std::mem::swap(&mut old, &mut new);
    }
    let (old, new) = block.sync((&old, &mut new));
    new.fill(|i| old[63 - i]);
}

fn main() {}
