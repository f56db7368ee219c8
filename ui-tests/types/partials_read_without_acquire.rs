//! The last block to arrive reads the other blocks' results, with nothing to order that after their writes.

use warpsafe::prelude::*;

#[kernel]
fn total(block: Block<64>, partials: Output<[i32]>, count: Output<[usize]>, out: Output<[i32]>) {
    let (out, partial) = (out.atomic(), block.index() as i32);
    let count = count.atomic();
    partials.set(block, partial);
    if block.thread() == 0 && count[0].add(1) + 1 == block.grid().blocks() {
        out[0].set(partials.read().iter().sum());
    }
}

fn main() {}
