//! The buffer is an `Output`.

use warpsafe::prelude::*;

#[kernel]
fn count(_: Block<32>, counts: Output<[u32]>) {
    counts.atomic()[0].add(1);
}

fn main() {}
