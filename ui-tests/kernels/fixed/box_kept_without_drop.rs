//! The box that is kept has a call of its own.

use std::mem::ManuallyDrop;
use warpsafe::prelude::*;

#[kernel]
fn first_tile(block: Block<32>, rounds: usize, out: Output<[usize]>) {
    let warp = block.warp();
    let tile = |round: usize| ManuallyDrop::new(warp.shared::<[usize; 32]>(|i| round + i));
    let mut first = Some(tile(0));
    for round in 1..rounds {
        _ = tile(round);
    }
    out.set(Thread, first.take().map_or(0, |first| warp.sync(&*first)[0]));
}

fn main() {}
