//! All threads take one length, and each uses as much of it as it needs.

use warpsafe::prelude::*;

#[kernel]
fn expand(block: Block<64>, counts: Global<[usize]>, out: Output<[usize]>) {
    let count = counts[block.grid().thread()];
    let (_, mut mine) = out.chunk(Thread, 8);
    mine[..count].iter_mut().for_each(|element| *element = count);
}

fn main() {}
