//! The kernel does not start with its block, so nothing says how many threads a block has.

use warpsafe::prelude::*;

#[kernel]
fn clear(out: Output<[i32]>) {
    out.fill(|_| 0);
}

fn main() {}
