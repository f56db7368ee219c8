//! A `HandOff` counts the arrivals, with the release and the acquire.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<64>, partials: HandOff<i32>, out: Output<[i32]>) {
    let (out, partial) = (out.atomic(), block.index() as i32);
    if let Some(partials) = partials.give(block, partial) {
        out[0].set(partials.iter().sum());
    }
}

fn main() {}
