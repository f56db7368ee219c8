//! The kernel returns a shared pointer to the host, but shared memory ends with its block.

use warpsafe::prelude::*;

#[kernel]
fn numbers(block: Block<32>) -> SharedBox<[i32; 10]> {
    block.shared(|i| i as i32 + 1)
}

fn main() {}
