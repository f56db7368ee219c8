//! A bitonic sorting network on items in registers. Thread `t` holds positions `t * E` to `t * E + E - 1`.

use crate::LANES;
use std::array::from_fn;
use warpsafe::prelude::*;

/// A team whose threads can compare their items with a partner's.
pub trait Pairs: Team<Index = usize> {
    /// Each thread meets thread `t ^ mask`, whose items it takes backwards if `FLIP`. The earlier of the two
    /// keeps the lesser of each pair.
    fn meet<const FLIP: bool, T: DeviceCopy + Ord, const E: usize>(
        self,
        items: [T; E],
        mask: usize,
    ) -> [T; E];
}

impl Pairs for Warp {
    #[inline]
    fn meet<const FLIP: bool, T: DeviceCopy + Ord, const E: usize>(
        self,
        items: [T; E],
        mask: usize,
    ) -> [T; E] {
        keep::<FLIP, T, E>(items, self.thread(), mask, |e| self.shuffle_xor(items[e], mask))
    }
}

impl<const N: usize> Pairs for Block<N> {
    #[inline]
    fn meet<const FLIP: bool, T: DeviceCopy + Ord, const E: usize>(
        self,
        items: [T; E],
        mask: usize,
    ) -> [T; E] {
        if mask < LANES {
            return self.warp().meet::<FLIP, T, E>(items, mask);
        }
        let all = self.shared::<Tile<T, E, N>>(|(e, _)| items[e]);
        let all = self.sync(&all);
        keep::<FLIP, T, E>(items, self.thread(), mask, |e| all[(e, (self.thread() ^ mask) % N)])
    }
}

#[inline]
fn keep<const FLIP: bool, T: Copy + Ord, const E: usize>(
    mut items: [T; E],
    thread: usize,
    mask: usize,
    partners: impl Fn(usize) -> T,
) -> [T; E] {
    let is_earlier = thread < thread ^ mask;
    for (e, item) in items.iter_mut().enumerate() {
        let other = partners(if FLIP { E - 1 - e } else { e });
        *item = if (other < *item) == is_earlier { other } else { *item };
    }
    items
}

/// Orders each item of a thread with the one whose position is its own xor `mask`.
#[inline]
fn order<T: Copy + Ord, const E: usize>(items: [T; E], mask: usize) -> [T; E] {
    from_fn(|e| {
        let (low, high) = (items[e.min(e ^ mask) % E], items[e.max(e ^ mask) % E]);
        if (high < low) == (e < e ^ mask) { high } else { low }
    })
}

/// Sorts each bitonic run of `len` items of a thread.
#[inline]
fn finish<T: Copy + Ord, const E: usize>(mut items: [T; E], len: usize) -> [T; E] {
    for step in (0..E.ilog2()).rev() {
        if 1 << step < len {
            items = order(items, 1 << step);
        }
    }
    items
}

/// Sorts the bitonic sequence of each group of `threads`.
#[inline]
pub fn merge<T: DeviceCopy + Ord, const E: usize>(
    team: impl Pairs,
    mut items: [T; E],
    threads: usize,
) -> [T; E] {
    let mut mask = threads / 2;
    while mask > 0 {
        items = team.meet::<false, T, E>(items, mask);
        mask /= 2;
    }
    finish(items, E)
}

/// Sorts the items of each group of `threads`, which is a power of two.
#[inline]
pub fn sort<T: DeviceCopy + Ord, const E: usize>(
    team: impl Pairs,
    mut items: [T; E],
    threads: usize,
) -> [T; E] {
    const { assert!(E.is_power_of_two(), "a thread must sort a power of two of items") };
    for level in 0..E.ilog2() {
        items = finish(order(items, (2 << level) - 1), 1 << level);
    }
    let mut sorted = 1;
    while sorted < threads {
        items = merge(team, team.meet::<true, T, E>(items, 2 * sorted - 1), sorted);
        sorted *= 2;
    }
    items
}
