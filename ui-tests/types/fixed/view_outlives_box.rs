//! The helper returns the box, and the caller opens it.

use warpsafe::prelude::*;

fn one_to_ten(block: Block<32>) -> SharedBox<[i32; 10]> {
    block.shared(|i| i as i32 + 1)
}

fn main() {}
