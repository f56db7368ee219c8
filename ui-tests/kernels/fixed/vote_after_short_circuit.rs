//! The vote comes first, so all lanes take part.

use warpsafe::prelude::*;

#[kernel]
fn flags(block: Block<32>, input: Global<[i32]>, out: Output<[bool]>) {
    let value = input[block.thread()];
    let flag = block.warp().any(value > 100) && value > 0;
    out.set(Thread, flag);
}

fn main() {}
