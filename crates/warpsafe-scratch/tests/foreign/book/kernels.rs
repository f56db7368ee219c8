#![cfg_attr(target_arch = "nvptx64", no_std)]

use cuda_std::thread;
use warpsafe::prelude::*;

/// Reverses each run of 256 numbers, and adds to each the number of the thread that wrote it.
#[kernel]
pub fn reverse(block: Block<256>, input: Global<[u32]>, out: Output<[u32]>) {
    let (start, out) = out.chunk(block, 256);
    let tile = block.shared::<[u32; 256]>(|i| input.get_or(start + i, 0));
    let tile = block.sync(&tile);
    out.fill(|i| tile[255 - i] + thread::thread_idx_x());
}
