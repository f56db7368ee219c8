//! A barrier ends the first division before the second begins.

use warpsafe::prelude::*;

#[kernel]
fn collect(block: Block<32>, room: DynShared<i32>) {
    let mut ids = room.init(|_| 0);
    let (_, mut four) = block.sync(&mut ids).chunk(Thread, 4);
    four[0] = 1;
    let (_, mut eight) = block.sync(&mut ids).chunk(Thread, 8);
    eight[0] = 2;
}

fn main() {}
