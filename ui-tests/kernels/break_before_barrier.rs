//! Each thread leaves the loop when its own value is small, and the others wait for it in the next round.

use warpsafe::prelude::*;

#[kernel]
fn decay(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
    let mut tile = block.shared::<[u32; 64]>(|i| input[i]);
    loop {
        let value = block.sync(&tile)[block.thread()];
        if value < 10 {
            break;
        }
        block.sync(&mut tile).fill(|_| value / 2);
    }
    out.set(Thread, block.sync(&tile)[0]);
}

fn main() {}
