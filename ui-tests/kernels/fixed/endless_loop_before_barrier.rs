//! A thread with bad input panics, which ends the launch.

use warpsafe::prelude::*;

#[kernel]
fn reverse(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let tile = block.shared::<[i32; 64]>(|i| input[i]);
    if input[block.thread()] < 0 {
        panic!("a negative value");
    }
    out.set(Thread, block.sync(&tile)[63 - block.thread()]);
}

fn main() {}
