//! Half of the block takes the memory for writing, and the other half takes it for reading.

use warpsafe::prelude::*;

#[kernel]
fn shift(block: Block<128>, out: Output<[i32]>) {
    let mut tile = block.shared::<[i32; 128]>(|i| i as i32);
    let tile = block.sync(&mut tile);
    let mut seen = 0;
    if block.thread() < 64 {
        tile.fill(|_| 1);
    } else {
        seen = tile.read()[0];
    }
    out.set(Thread, seen);
}

fn main() {}
