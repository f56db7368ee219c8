//! All threads call the helper, and only the use of its result is guarded.

use warpsafe::prelude::*;

fn first(block: Block<64>, tile: &SharedBox<[i32; 64]>) -> i32 {
    block.sync(tile)[0]
}

#[kernel]
fn offsets(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let tile = block.shared::<[i32; 64]>(|i| input[i]);
    let first = first(block, &tile);
    let base = if block.thread() > 0 { first } else { 0 };
    out.set(Thread, base);
}

fn main() {}
