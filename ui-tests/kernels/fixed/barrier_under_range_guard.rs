//! All threads reach the barrier, and only the load is guarded.

use warpsafe::prelude::*;

#[kernel]
fn reverse(block: Block<256>, input: Global<[i32]>, out: Output<[i32]>) {
    let (start, out) = out.chunk(block, 256);
    let tile = block.shared::<[i32; 256]>(|i| input.get_or(start + i, 0));
    let tile = block.sync(&tile);
    out.fill(|i| tile[255 - i]);
}

fn main() {}
