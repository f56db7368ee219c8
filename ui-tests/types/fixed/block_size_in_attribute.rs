//! The attribute gives only the number of blocks that a processor must hold.

use warpsafe::prelude::*;

#[kernel(blocks_per_processor = 2)]
fn clear(_: Block<256>, out: Output<[i32]>) {
    out.fill(|_| 0);
}

fn main() {}
