//! The threads past the end return at once, and the rest of their block waits for them.

use warpsafe::prelude::*;

#[kernel]
fn maxima(block: Block<32>, input: Global<[u32]>, out: Output<[u32]>) {
    let (_, out) = out.chunk(block, 4);
    let i = block.grid().thread();
    if i >= input.len() {
        return;
    }
    let values = block.shared::<[u32; 32]>(|_| input[i]);
    let values = block.sync(&values);
    out.fill(|group| values.slice(8 * group..8 * group + 8).iter().fold(0, |a, &b| a.max(b)));
}

fn main() {}
