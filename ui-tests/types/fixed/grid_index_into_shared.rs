//! The tile is indexed by the thread's position in its block.

use warpsafe::prelude::*;

#[kernel]
fn square(block: Block<256>, input: Global<[i32]>, out: Output<[i32]>) {
    let tile = block.shared::<[i32; 256]>(|_| input.get_or(block.grid().thread(), 0));
    let tile = block.sync(&tile);
    let value = tile[block.thread()];
    out.set(Thread, value * value);
}

fn main() {}
