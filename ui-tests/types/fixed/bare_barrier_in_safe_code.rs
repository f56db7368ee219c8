//! The promise is made.

use warpsafe::prelude::*;

#[kernel]
fn wait(block: Block<64>) {
    // SAFETY: every thread gets here once.
    unsafe { block.barrier() };
}

fn main() {}
