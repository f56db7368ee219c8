//! Kernels whose data decides where they write.

use warpsafe::prelude::*;

/// Adds the count of each byte value to `total`. Barriers: 2.
#[kernel]
pub fn histogram(block: Block<256>, data: Global<[u8]>, total: Output<[u32]>) {
    let total = total.atomic();
    let mut counts = block.shared::<[u32; 256]>(|_| 0);
    let bins = block.sync(&mut counts).atomic();
    for (_, byte) in data.each(block.grid()) {
        bins[byte as usize].add(1);
    }
    for (bin, count) in block.sync(&counts).each(block) {
        total[bin].add(count);
    }
}

/// The sum over earlier threads, and over all of them. Barriers: 1.
pub fn block_scan<const N: usize>(block: Block<N>, value: u32) -> (u32, u32) {
    let (warp, lane) = (block.warp(), block.warp().thread());
    let mut sum = value;
    for distance in [1, 2, 4, 8, 16] {
        let lower = warp.shuffle_up(sum, distance);
        sum += if lane >= distance { lower } else { 0 };
    }
    let totals = block.shared_per_warp(sum);
    let totals = block.sync(&totals);
    (totals.iter().take(warp.index()).sum::<u32>() + sum - value, totals.iter().sum())
}

/// Keeps the positive values, in any order. Barriers: 0.
#[kernel]
pub fn compact(block: Block<256>, input: Global<[f32]>, out: Output<[f32]>, len: Output<[u32]>) {
    let (warp, out, len) = (block.warp(), out.atomic(), len.atomic());
    let value = input.get_or(block.grid().thread(), 0.0);
    let kept = warp.ballot(value > 0.0);
    let base = if warp.thread() == 0 { len[0].add(kept.count_ones()) } else { 0 };
    let at = warp.shuffle(base, 0) + (kept & ((1 << warp.thread()) - 1)).count_ones();
    if value > 0.0 {
        out[at as usize].set(value);
    }
}

/// One stable radix pass on `bit`; `starts[b]` says where block `b` puts its zeros and
/// its ones. Barriers: 2.
#[kernel]
pub fn radix_scatter(
    block: Block<256>,
    bit: u32,
    keys: Global<[u32]>,
    starts: Global<[[u32; 2]]>,
    out: Output<[u32]>,
) {
    let (t, out) = (block.thread(), out.atomic());
    let mut sorted = block.shared::<[u32; 256]>(|_| 0);
    let key = keys.get_or(block.grid().thread(), u32::MAX);
    let digit = key >> bit & 1;
    let (ones_before, ones) = block_scan(block, digit);
    let (ones_before, zeros) = (ones_before as usize, 256 - ones as usize);
    let rank = if digit == 0 { t - ones_before } else { zeros + ones_before };
    block.sync(&mut sorted).atomic()[rank].set(key); // The scan's barrier serves for this one.
    let key = block.sync(&sorted)[t];
    let [low, high] = starts[block.index()].map(|start| start as usize);
    if block.grid().thread().0 < keys.len() {
        out[if t < zeros { low + t } else { high + t - zeros }].set(key);
    }
}
