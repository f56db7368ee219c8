//! The grid deals one element to each thread.

use warpsafe::prelude::*;

#[kernel]
fn square(block: Block<256>, input: Global<[i32]>, out: Output<[i32]>) {
    let value = input.get_or(block.grid().thread(), 0);
    out.set(Thread, value * value);
}

fn main() {}
