//! The memory is dealt out in two ways, so one thread's four elements are also in another's eight.

use warpsafe::prelude::*;

#[kernel]
fn collect(block: Block<32>, room: DynShared<i32>) {
    let mut ids = room.init(|_| 0);
    let ids = block.sync(&mut ids);
    let (_, mut four) = ids.chunk(Thread, 4);
    four[0] = 1;
    let (_, mut eight) = ids.chunk(Thread, 8);
    eight[0] = 2;
}

fn main() {}
