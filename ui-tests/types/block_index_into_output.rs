//! The grid's output is indexed by the position in the block, so every block writes the same elements.

use warpsafe::prelude::*;

#[kernel]
fn square(block: Block<256>, input: Global<[i32]>, mut out: Output<[i32]>) {
    let value = input.get_or(block.grid().thread(), 0);
    out[block.thread()] = value * value;
}

fn main() {}
