//! The build does not check a bare barrier, so its caller must promise that all threads reach it.

use warpsafe::prelude::*;

#[kernel]
fn wait(block: Block<64>) {
    block.barrier();
}

fn main() {}
