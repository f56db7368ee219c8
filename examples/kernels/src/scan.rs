//! A prefix sum in one pass over memory.

use crate::reductions::warp_reduce;
use crate::scatter::block_scan;
use std::sync::atomic::Ordering::Relaxed;
use warpsafe::prelude::*;

const PARTIAL: u64 = 1 << 32;
const COMPLETE: u64 = 2 << 32;

/// The sum of all blocks before `index`. A flag and its value share one word, so relaxed is enough.
fn look_back(warp: Warp, status: Global<[Atomic<u64>]>, index: usize) -> u32 {
    let (lane, mut end, mut prefix) = (warp.thread(), index, 0);
    loop {
        let word = end.checked_sub(lane + 1).map_or(COMPLETE, |i| status[i].load(Relaxed));
        if warp.ballot(word < PARTIAL) != 0 {
            continue;
        }
        let complete = warp.ballot(word >= COMPLETE);
        let value = if lane as u32 <= complete.trailing_zeros() { word as u32 } else { 0 };
        prefix += warp_reduce(warp, value, |a, b| a + b);
        if complete != 0 {
            return prefix;
        }
        end -= 32;
    }
}

/// Exclusive sum with decoupled look-back. `status` must start zeroed, and progress relies on
/// blocks starting in index order. Barriers: 2.
#[kernel]
pub fn scan(block: Block<256>, input: Global<[u32]>, out: Output<[u32]>, status: Output<[u64]>) {
    let (warp, index, status) = (block.warp(), block.index(), status.atomic());
    let (before, total) = block_scan(block, input.get_or(block.grid().thread(), 0));
    let publish = |flag: u64, sum: u32| {
        if block.thread() == 0 {
            status[index].set(flag | sum as u64);
        }
    };
    publish(PARTIAL, total);
    let prefix = if warp.index() == 0 { look_back(warp, status, index) } else { 0 };
    publish(COMPLETE, prefix + total);
    let prefix = block.shared_per_warp(prefix);
    out.set(Thread, block.sync(&prefix)[0] + before);
}
