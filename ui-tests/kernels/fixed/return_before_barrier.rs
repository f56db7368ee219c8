//! The threads past the end stay, and supply a zero.

use warpsafe::prelude::*;

#[kernel]
fn maxima(block: Block<32>, input: Global<[u32]>, out: Output<[u32]>) {
    let (_, out) = out.chunk(block, 4);
    let i = block.grid().thread();
    let values = block.shared::<[u32; 32]>(|_| input.get_or(i, 0));
    let values = block.sync(&values);
    out.fill(|group| values.slice(8 * group..8 * group + 8).iter().fold(0, |a, &b| a.max(b)));
}

fn main() {}
