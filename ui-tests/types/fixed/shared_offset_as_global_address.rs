//! The pointer keeps its address space.

use warpsafe::RawShared;
use warpsafe::prelude::*;

#[kernel]
fn store(block: Block<128>, input: Global<[u32]>) {
    let (warp, slots) = (block.warp(), block.shared_uninit::<[u32; 4]>());
    let slot: RawShared<u32> = slots.as_raw().add(warp.index());
    if warp.thread() == 0 && input[warp.index()] != 0 {
        // SAFETY: each warp has its own slot.
        unsafe { slot.write(input[warp.index()]) };
    }
}

fn main() {}
