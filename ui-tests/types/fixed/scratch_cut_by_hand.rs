//! Each value has its own parameter, and the launch works out the offsets.

use warpsafe::prelude::*;

#[kernel]
fn store(block: Block<32>, count: DynShared<i32>, total: DynShared<f64>) {
    let (_count, mut total) = (count.init(|_| 0), total.init(|_| 0.0));
    block.sync(&mut total).fill(|_| 0.5);
}

fn main() {}
