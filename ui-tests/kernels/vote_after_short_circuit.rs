//! `&&` is a branch: the lanes whose value is not positive never vote.

use warpsafe::prelude::*;

#[kernel]
fn flags(block: Block<32>, input: Global<[i32]>, out: Output<[bool]>) {
    let value = input[block.thread()];
    let flag = value > 0 && block.warp().any(value > 100);
    out.set(Thread, flag);
}

fn main() {}
