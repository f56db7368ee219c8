//! Algorithms that the threads of a warp or of a block run together.

use crate::{LANES, network};
use std::array::from_fn;
use warpsafe::prelude::*;

/// One thread's part of a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scanned<T> {
    /// The values of all earlier threads, combined.
    pub before: T,
    /// The values of all the threads, combined.
    pub total: T,
}

/// A [`Warp`] or a [`Block`]. All its threads must call these together.
///
/// `op` must be associative. It need not be commutative: an earlier thread's value is always on the left.
/// Values are grouped the same way each time, so floats give the same bits.
pub trait Collective: Team<Index = usize> {
    /// Combines one value from each thread. Every thread gets the result.
    fn reduce<T: DeviceCopy>(self, value: T, op: impl Fn(T, T) -> T) -> T;

    /// Combines the values of the threads before each one. The first thread gets `identity`.
    fn scan<T: DeviceCopy>(self, value: T, identity: T, op: impl Fn(T, T) -> T) -> Scanned<T>;

    /// Sorts all the threads' items: the first thread gets the least, in order. It is not stable.
    ///
    /// `E` and the number of threads must be powers of two.
    fn sort<T: DeviceCopy + Ord, const E: usize>(self, items: [T; E]) -> [T; E];
}

impl Collective for Warp {
    #[inline]
    fn reduce<T: DeviceCopy>(self, mut value: T, op: impl Fn(T, T) -> T) -> T {
        for step in 0..LANES.ilog2() {
            let other = self.shuffle_xor(value, 1 << step);
            let (left, right) = if self.thread() >> step & 1 == 0 { (value, other) } else { (other, value) };
            value = op(left, right);
        }
        value
    }

    #[inline]
    fn scan<T: DeviceCopy>(self, mut value: T, identity: T, op: impl Fn(T, T) -> T) -> Scanned<T> {
        for step in 0..LANES.ilog2() {
            let earlier = self.shuffle_up(value, 1 << step);
            if self.thread() >= 1 << step {
                value = op(earlier, value);
            }
        }
        let before = self.shuffle_up(value, 1);
        Scanned {
            before: if self.thread() == 0 { identity } else { before },
            total: self.shuffle(value, LANES - 1),
        }
    }

    #[inline]
    fn sort<T: DeviceCopy + Ord, const E: usize>(self, items: [T; E]) -> [T; E] {
        network::sort(self, items, LANES)
    }
}

impl<const N: usize> Collective for Block<N> {
    #[inline]
    fn reduce<T: DeviceCopy>(self, value: T, op: impl Fn(T, T) -> T) -> T {
        reduce_warps(self, self.warp().reduce(value, &op), op)
    }

    #[inline]
    fn scan<T: DeviceCopy>(self, value: T, identity: T, op: impl Fn(T, T) -> T) -> Scanned<T> {
        let ([before], total) = scan_runs(self, [value], identity, op);
        Scanned { before, total }
    }

    #[inline]
    fn sort<T: DeviceCopy + Ord, const E: usize>(self, items: [T; E]) -> [T; E] {
        const { assert!(N.is_power_of_two(), "a block that sorts must have a power of two of threads") };
        network::sort(self, items, N)
    }
}

/// Combines one value from each warp.
#[inline]
pub fn reduce_warps<T: DeviceCopy, const N: usize>(block: Block<N>, value: T, op: impl Fn(T, T) -> T) -> T {
    let values = block.shared_per_warp(value);
    let values = block.sync(&values);
    (1..N / LANES).fold(values[0], |left, warp| op(left, values[warp]))
}

/// Scans one value from each warp.
#[inline]
pub fn scan_warps<T: DeviceCopy, const N: usize>(
    block: Block<N>,
    value: T,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> Scanned<T> {
    let values = block.shared_per_warp(value);
    let values = block.sync(&values);
    (1..N / LANES).fold(Scanned { before: identity, total: values[0] }, |Scanned { before, total }, warp| {
        Scanned {
            before: if warp == block.warp().index() { total } else { before },
            total: op(total, values[warp]),
        }
    })
}

/// Scans the totals of runs that were dealt within each warp, where each warp's follow the last one's.
/// Returns what comes before each run, and the total.
#[inline]
pub fn scan_runs<T: DeviceCopy, const R: usize, const N: usize>(
    block: Block<N>,
    totals: [T; R],
    identity: T,
    op: impl Fn(T, T) -> T,
) -> ([T; R], T) {
    let (mut before, mut carry) = ([identity; R], identity);
    for r in 0..R {
        let round = block.warp().scan(totals[r], identity, &op);
        (before[r], carry) = match r {
            0 => (round.before, round.total),
            _ => (op(carry, round.before), op(carry, round.total)),
        };
    }
    let warps = scan_warps(block, carry, identity, &op);
    (from_fn(|r| op(warps.before, before[r])), warps.total)
}
