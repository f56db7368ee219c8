//! Each block has its own tile, but it is indexed by the thread's position in the whole grid.

use warpsafe::prelude::*;

#[kernel]
fn square(block: Block<256>, input: Global<[i32]>, out: Output<[i32]>) {
    let tile = block.shared::<[i32; 256]>(|_| input.get_or(block.grid().thread(), 0));
    let tile = block.sync(&tile);
    let value = tile[block.grid().thread()];
    out.set(Thread, value * value);
}

fn main() {}
