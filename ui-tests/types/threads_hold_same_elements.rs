//! Every thread keeps the block's pointer as its own, so all would write the same four elements.

use warpsafe::prelude::*;

struct Features<'a> {
    count: usize,
    ids: SharedMut<'a, [i32]>,
}

#[kernel]
fn collect(block: Block<32>, room: DynShared<i32>) {
    let mut ids = room.init(|_| 0);
    let ids = block.sync(&mut ids);
    let mut features = Features { count: 0, ids };
    features.ids[features.count] = 7;
}

fn main() {}
