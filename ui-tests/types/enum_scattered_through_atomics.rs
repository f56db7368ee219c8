//! Two threads that store to one element could leave the tag of one and the payload of the other.

use warpsafe::prelude::*;

#[kernel]
fn scatter(block: Block<32>, targets: Global<[usize]>, out: Output<[Option<u64>]>) {
    out.atomic()[targets[block.thread()]].set(Some(7));
}

fn main() {}
