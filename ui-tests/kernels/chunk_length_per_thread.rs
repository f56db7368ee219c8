//! Each thread asks for its own length, so their chunks overlap.

use warpsafe::prelude::*;

#[kernel]
fn expand(block: Block<64>, counts: Global<[usize]>, out: Output<[usize]>) {
    let count = counts[block.grid().thread()];
    let (_, mut mine) = out.chunk(Thread, count);
    mine.iter_mut().for_each(|element| *element = count);
}

fn main() {}
