//! There is one barrier, and the branch comes after it.

use warpsafe::prelude::*;

#[kernel]
fn ends(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let tile = block.shared::<[i32; 64]>(|i| input[i]);
    let tile = block.sync(&tile);
    let end = if block.thread() < 32 { tile[0] } else { tile[63] };
    out.set(Thread, end);
}

fn main() {}
