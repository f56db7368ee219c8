//! Each thread counts into its own copy of `bins`, so the atomics share nothing.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use warpsafe::prelude::*;

#[kernel]
fn histogram(block: Block<64>, input: Global<[u8]>, out: Output<[u32]>) {
    let bins = [const { AtomicU32::new(0) }; 4];
    bins[input[block.thread()] as usize % 4].fetch_add(1, Relaxed);
    out.chunk(block, 4).1.fill(|i| bins[i].load(Relaxed));
}

fn main() {}
