//! The `?` comes after the barrier.

use warpsafe::prelude::*;

fn relative(block: Block<64>, input: Global<[i32]>, tile: &SharedBox<[i32; 64]>) -> Option<i32> {
    let first = block.sync(tile)[0];
    let value = input.get(block.grid().thread())?;
    Some(value - first)
}

#[kernel]
fn differences(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let tile = block.shared::<[i32; 64]>(|i| input.get_or(i, 0));
    out.set(Thread, relative(block, input, &tile).unwrap_or(0));
}

fn main() {}
