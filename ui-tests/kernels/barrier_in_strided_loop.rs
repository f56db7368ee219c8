//! The loop starts at the thread's position, so at a ragged end some threads make one round fewer.

use warpsafe::prelude::*;

#[kernel]
fn mirrored(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let (t, mut total) = (block.thread(), 0);
    let mut tile = block.shared::<[i32; 64]>(|_| 0);
    for i in (t..input.len()).step_by(64) {
        block.sync(&mut tile).fill(|_| input[i]);
        total += block.sync(&tile)[63 - t];
    }
    out.set(Thread, total);
}

fn main() {}
