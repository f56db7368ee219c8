//! The element is plain numbers, for which any mixture is valid.

use warpsafe::prelude::*;

#[kernel]
fn scatter(block: Block<32>, targets: Global<[usize]>, out: Output<[u64]>) {
    out.atomic()[targets[block.thread()]].set(7);
}

fn main() {}
