//! The first parameter is spelled `Block`, but it is not warpsafe's.

use warpsafe::prelude::*;

struct Block<const N: usize>;

#[kernel]
fn clear(_: Block<32>, out: Output<[i32]>) {
    out.fill(|_| 0);
}

fn main() {}
