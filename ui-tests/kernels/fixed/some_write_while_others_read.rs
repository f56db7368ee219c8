//! The whole block splits the memory, writes one part and reads the other.

use warpsafe::prelude::*;

#[kernel]
fn shift(block: Block<128>, out: Output<[i32]>) {
    let mut tile = block.shared::<[i32; 128]>(|i| i as i32);
    let tile = block.sync(&mut tile);
    let (low, high) = tile.split_at(64);
    low.fill(|_| 1);
    let seen = high.read()[0];
    out.set(Thread, seen);
}

fn main() {}
