//! Sums and other reductions, over a warp and over a block.

use warpsafe::prelude::*;

/// The sum of each block's values, by halving. Barriers: 9.
#[kernel]
pub fn tree_sum(block: Block<256>, input: Global<[f32]>, sums: Output<[f32]>) {
    let mine = input.get_or(block.grid().thread(), 0.0);
    let mut partial = block.shared::<[f32; 256]>(|_| mine);
    for stride in [128, 64, 32, 16, 8, 4, 2, 1] {
        let (low, high) = block.sync(&mut partial).split_at(stride);
        let high = high.read();
        for (i, mut sum) in low.each() {
            *sum += high[i];
        }
    }
    sums.set(block, block.sync(&partial)[0]);
}

/// Every lane gets the result. `op` must be commutative.
pub fn warp_reduce<T: DeviceCopy>(warp: Warp, mut value: T, op: impl Fn(T, T) -> T) -> T {
    for mask in [16, 8, 4, 2, 1] {
        value = op(value, warp.shuffle_xor(value, mask));
    }
    value
}

/// Every thread folds the same read view, so the result is uniform and may steer a barrier.
/// Barriers: 1, or 2 inside a loop.
pub fn block_reduce<T: DeviceCopy, const N: usize>(block: Block<N>, value: T, op: impl Fn(T, T) -> T) -> T {
    let partial = block.shared_per_warp(warp_reduce(block.warp(), value, &op));
    let partial = block.sync(&partial);
    partial.iter().skip(1).fold(partial[0], |a, &b| op(a, b))
}

/// A reduction inside a loop that its own result ends. One element for each thread.
#[kernel]
pub fn halve_until_small(block: Block<256>, data: Output<[f32]>) {
    let (_, mut x) = data.mine();
    while block_reduce(block, x.abs(), f32::max) > 1.0 {
        *x *= 0.5;
    }
}

/// The sum of `input`, as one partial sum for each block. Barriers: 1.
#[kernel]
pub fn sum(block: Block<256>, input: Global<[f32]>, sums: Output<[f32]>) {
    let mine: f32 = input.each(block.grid()).map(|(_, value)| value).sum();
    sums.set(block, block_reduce(block, mine, |a, b| a + b));
}
