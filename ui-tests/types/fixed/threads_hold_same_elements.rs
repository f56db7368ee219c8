//! The block deals four elements to each thread.

use warpsafe::prelude::*;

struct Features<'a> {
    count: usize,
    ids: SharedMut<'a, [i32]>,
}

#[kernel]
fn collect(block: Block<32>, room: DynShared<i32>) {
    let mut ids = room.init(|_| 0);
    let (_, ids) = block.sync(&mut ids).chunk(Thread, 4);
    let mut features = Features { count: 0, ids };
    features.ids[features.count] = 7;
}

fn main() {}
