//! The first parameter is warpsafe's `Block`, under any name.

use warpsafe::prelude::*;

struct Block<const N: usize>;

#[kernel]
fn clear(_: warpsafe::Block<32>, out: Output<[i32]>) {
    out.fill(|_| 0);
}

fn main() {}
