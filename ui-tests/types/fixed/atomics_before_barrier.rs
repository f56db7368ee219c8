//! A barrier comes between the zeroing and the atomics.

use warpsafe::prelude::*;

#[kernel]
fn histogram(block: Block<128>, input: Global<[usize]>, out: Output<[u32]>) {
    let mut bins = block.shared::<[u32; 8]>(|_| 0);
    block.sync(&mut bins).atomic()[input[block.thread()]].add(1);
    let bins = block.sync(&bins);
    out.fill(|i| bins[i.0]);
}

fn main() {}
