//! The field names the memory that it points into.

use warpsafe::prelude::*;

struct Features<'a> {
    count: usize,
    ids: Global<'a, [i32]>,
}

#[kernel]
fn last_id(_: Block<32>, ids: Global<[i32]>, out: Output<[i32]>) {
    let features = Features { count: 4, ids };
    out.set(Thread, features.ids[features.count - 1]);
}

fn main() {}
