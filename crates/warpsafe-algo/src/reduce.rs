//! Combining all items into one. The grouping depends only on the length, so every run gives the same bits.

use crate::collective::reduce_warps;
use crate::scratch::Scratch;
use crate::tile::{self, window, with_runs};
use crate::{Algorithms, Collective, Function, Input, LANES, Result, Value};
use std::convert;
use std::iter::{self, Sum};
use std::ops::Add;
use warpsafe::prelude::*;

const THREADS: usize = 256;
/// One block combines the results of that many.
const MAX_BLOCKS: usize = 8192;

impl Algorithms<'_> {
    /// Combines the items in order with `op`, which must be associative. `identity` must leave any item
    /// unchanged, and is the result for none.
    #[track_caller]
    pub fn reduce<'i, S: DeviceCopy, T: Bits>(
        &self,
        input: impl Input<'i, [S], T>,
        identity: T,
        op: impl Fn(T, T) -> T + Function,
    ) -> Result<Value<'_, T>> {
        let (input, map) = input.parts();
        let mut element = self.reduce_by_block(input, map, identity, op, MAX_BLOCKS)?;
        if element.len() > 1 {
            element = self.reduce_by_block(&element, convert::identity, identity, op, 1)?;
        }
        Ok(Value { device: self.device, element })
    }

    /// Adds the items up. Integers overflow as Rust's `+` does.
    #[track_caller]
    pub fn sum<'i, S: DeviceCopy, T: Bits + Sum + Add<Output = T>>(
        &self,
        input: impl Input<'i, [S], T>,
    ) -> Result<Value<'_, T>> {
        self.reduce(input, iter::empty::<T>().sum(), T::add)
    }

    #[track_caller]
    fn reduce_by_block<S: DeviceCopy, T: Bits>(
        &self,
        input: &Buffer<[S]>,
        map: impl Fn(S) -> T + Function,
        identity: T,
        op: impl Fn(T, T) -> T + Function,
        max_blocks: usize,
    ) -> Result<Scratch<'_, [T]>> {
        with_runs!(S, T, |V, R, ITEMS| {
            let tiles = input.len().div_ceil(THREADS * ITEMS).max(1);
            let rounds = tiles.div_ceil(max_blocks);
            let mut totals = self.scratch(tiles.div_ceil(rounds))?;
            let size = Launch::Blocks(totals.len());
            self.device.launch(
                reduce::<V, R, S, T, _, _>,
                size,
                (input, map, identity, op, rounds, &mut *totals),
            )?;
            Ok(totals)
        })
    }
}

/// Every lane gets the result.
#[inline]
pub fn reduce_in_warp<const V: usize, const R: usize, S: DeviceCopy, T: DeviceCopy>(
    warp: Warp,
    (input, start, end): (Global<[S]>, usize, usize),
    map: impl Fn(S) -> T,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (input, mut start, mut total) = (window(input, 0, end), start, identity);
    while start < input.len() {
        let runs = tile::load::<V, R, S, T>(warp, input, start, &map, identity);
        total = (0..R).fold(total, |total, r| op(total, warp.reduce(tile::fold(runs[r], &op), &op)));
        start += LANES * V * R;
    }
    total
}

#[kernel]
fn reduce<const V: usize, const R: usize, S: DeviceCopy, T: Bits, F, Op>(
    block: Block<THREADS>,
    input: Global<[S]>,
    map: Closure<F>,
    identity: T,
    op: Closure<Op>,
    rounds: usize,
    totals: Output<[T]>,
) where
    F: Fn(S) -> T + Function,
    Op: Fn(T, T) -> T + Function,
{
    let share = rounds * LANES * V * R;
    let start = (block.index() * (THREADS / LANES) + block.warp().index()) * share;
    let total =
        reduce_in_warp::<V, R, S, T>(block.warp(), (input, start, start + share), *map, identity, *op);
    totals.set(block, reduce_warps(block, total, *op));
}
