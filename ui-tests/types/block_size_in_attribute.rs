//! The block's size is given as in `__launch_bounds__`, but it belongs in the type.

use warpsafe::prelude::*;

#[kernel(threads = 256, blocks_per_processor = 2)]
fn clear(_: Block<256>, out: Output<[i32]>) {
    out.fill(|_| 0);
}

fn main() {}
