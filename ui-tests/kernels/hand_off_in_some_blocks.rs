//! Blocks with nothing to give skip the hand-off, so no block is ever the last.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<32>, input: Global<[u32]>, partials: HandOff<u32>, out: Output<[u32]>) {
    let (out, value) = (out.atomic(), input[block.index()]);
    if value == 0 {
        return;
    }
    if let Some(partials) = partials.give(block, value) {
        out[0].set(partials.iter().sum());
    }
}

fn main() {}
