//! The kernel counts in a buffer.

use warpsafe::prelude::*;

#[kernel]
fn count(block: Block<64>, input: Global<[i32]>, negative: Output<[u32]>) {
    let negative = negative.atomic();
    if input.get_or(block.grid().thread(), 0) < 0 {
        negative[0].add(1);
    }
}

fn main() {}
