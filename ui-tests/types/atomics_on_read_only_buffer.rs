//! A `Global` may be cached as unchanging, so nothing may update it, even atomically.

use warpsafe::prelude::*;

#[kernel]
fn count(_: Block<32>, counts: Global<[u32]>) {
    counts.atomic()[0].add(1);
}

fn main() {}
