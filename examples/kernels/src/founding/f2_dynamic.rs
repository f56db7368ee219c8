//! F2: dynamic shared memory goes through one device function, or through two.
//!
//! In C++ its size is a launch argument in bytes, which defaults to 0.

use warpsafe::prelude::*;

#[inline(never)]
fn copy_out(block: Block<32>, from: Shared<[i32]>, to: GlobalMut<[i32], Block<32>>) {
    for ((_, value), (_, mut slot)) in from.each(block).zip(to.each()) {
        *slot = value;
    }
}

#[inline(never)]
fn forward(block: Block<32>, from: Shared<[i32]>, to: GlobalMut<[i32], Block<32>>) {
    copy_out(block, from, to);
}

/// Writes 1, 2, 3, ... Each block stages as many values as `room` holds. Barriers: 1.
#[kernel]
pub fn iota_direct(block: Block<32>, out: Output<[i32]>, room: DynShared<i32>) {
    let (start, out) = out.chunk(block, room.len());
    let staged = room.init(|i| (start + i).0 as i32 + 1);
    copy_out(block, block.sync(&staged), out);
}

/// The same, with the copy called through a wrapper. Barriers: 1.
#[kernel]
pub fn iota(block: Block<32>, out: Output<[i32]>, room: DynShared<i32>) {
    let (start, out) = out.chunk(block, room.len());
    let staged = room.init(|i| (start + i).0 as i32 + 1);
    forward(block, block.sync(&staged), out);
}
