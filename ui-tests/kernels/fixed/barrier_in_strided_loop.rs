//! The loop counts tiles, which is the same for all threads.

use warpsafe::prelude::*;

#[kernel]
fn mirrored(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let (t, mut total) = (block.thread(), 0);
    let mut tile = block.shared::<[i32; 64]>(|_| 0);
    for start in (0..input.len()).step_by(64) {
        block.sync(&mut tile).fill(|_| input.get_or(start + t, 0));
        total += block.sync(&tile)[63 - t];
    }
    out.set(Thread, total);
}

fn main() {}
