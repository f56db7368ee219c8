//! The kernel starts with its block.

use warpsafe::prelude::*;

#[kernel]
fn clear(_: Block<32>, out: Output<[i32]>) {
    out.fill(|_| 0);
}

fn main() {}
