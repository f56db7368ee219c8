//! The first round's box is never dropped, but it is still read after later rounds have reused its address.

use std::mem::ManuallyDrop;
use warpsafe::prelude::*;

#[kernel]
fn first_tile(block: Block<32>, rounds: usize, out: Output<[usize]>) {
    let warp = block.warp();
    let tile = |round: usize| ManuallyDrop::new(warp.shared::<[usize; 32]>(|i| round + i));
    let mut first = None;
    for round in 0..rounds {
        first.get_or_insert(tile(round));
    }
    out.set(Thread, first.take().map_or(0, |first| warp.sync(&*first)[0]));
}

fn main() {}
