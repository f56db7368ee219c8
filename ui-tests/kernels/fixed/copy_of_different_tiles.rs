//! The whole block names one window.

use warpsafe::prelude::*;

#[kernel(architecture = "sm_80")]
fn reverse(block: Block<64>, input: Global<[f32]>, out: Output<[f32]>) {
    let (start, out) = out.chunk(block, 256);
    let tile = block.copy(input.window::<256>(start));
    let tile = block.sync(&tile);
    out.fill(|i| tile[255 - i]);
}

fn main() {}
