//! Each array has its own region, and the launch places them apart.

use warpsafe::prelude::*;

#[kernel]
fn ones(
    block: Block<32>,
    input: Global<[i32]>,
    out: Output<[i32]>,
    room: DynShared<i32>,
    more: DynShared<i32>,
) {
    let a = room.init(|i| input[i] + 1);
    let b = more.init(|i| input[i]);
    let (a, b) = block.sync((&a, &b));
    out.fill(|i| a[i.0] - b[i.0]);
}

fn main() {}
