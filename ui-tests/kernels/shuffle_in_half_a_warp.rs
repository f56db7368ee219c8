//! Only the lanes that need the result take part, but the shuffle reads from the others.

use warpsafe::prelude::*;

#[kernel]
fn fold(block: Block<32>, input: Global<[f32]>, out: Output<[f32]>) {
    let warp = block.warp();
    let mut value = input[warp.thread()];
    if warp.thread() < 16 {
        value += warp.shuffle_down(value, 16);
    }
    out.set(Thread, value);
}

fn main() {}
