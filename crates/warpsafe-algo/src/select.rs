//! Keeping some of the items, in their order and in one pass over memory.

use crate::ahead::Lead;
use crate::chain::{Chain, THREADS};
use crate::collective::scan_warps;
use crate::tile::{self, window, with_runs};
use crate::{Algorithms, Collective, Function, Input, LANES, Result, Value, check};
use std::ops::Add;
use warpsafe::bits;
use warpsafe::prelude::*;

impl Algorithms<'_> {
    /// Copies the items that `keep` accepts to the start of `kept`, in order, and returns how many there are.
    ///
    /// `kept` must be as long as the input. Its other elements stay as they were.
    #[track_caller]
    pub fn select<'i, S: DeviceCopy, T: Bits>(
        &self,
        input: impl Input<'i, [S], T>,
        keep: impl Fn(T) -> bool + Function,
        kept: &mut Buffer<[T]>,
    ) -> Result<Value<'_, usize>> {
        self.split::<false, S, T>(input.parts(), keep, kept, &mut self.device.zeros(0)?)
    }

    /// As [`select`](Self::select), and copies the other items to the start of `rest`, also in order.
    #[track_caller]
    pub fn partition<'i, S: DeviceCopy, T: Bits>(
        &self,
        input: impl Input<'i, [S], T>,
        keep: impl Fn(T) -> bool + Function,
        kept: &mut Buffer<[T]>,
        rest: &mut Buffer<[T]>,
    ) -> Result<Value<'_, usize>> {
        check::length("rest", rest, kept.len(), "kept")?;
        self.split::<true, S, T>(input.parts(), keep, kept, rest)
    }

    #[track_caller]
    fn split<const BOTH: bool, S: DeviceCopy, T: Bits>(
        &self,
        (input, map): (&Buffer<[S]>, impl Fn(S) -> T + Function),
        keep: impl Fn(T) -> bool + Function,
        kept: &mut Buffer<[T]>,
        rest: &mut Buffer<[T]>,
    ) -> Result<Value<'_, usize>> {
        check::length("kept", kept, input.len(), "input")?;
        let mut count = self.scratch(1)?;
        with_runs!(S, T, |V, R, ITEMS| {
            // It keeps nothing else in its registers, so it has room for more items.
            const ROWS: usize = ITEMS + ITEMS / 2;
            let blocks = input.len().div_ceil(THREADS * ROWS).max(1);
            let mut chain = self.chain_for::<usize>(blocks)?;
            let arguments = (input, map, keep, &mut chain.words, self.lead(), kept, rest, &mut *count);
            self.device.launch(split::<BOTH, ROWS, S, T, _, _>, Launch::Blocks(blocks), arguments)?;
            chain.queued();
        });
        Ok(Value { device: self.device, element: count })
    }
}

/// A warp holds `R` rows of 32 items. What it keeps of a row lies together, so it needs no shared memory.
#[kernel(in_order, blocks_per_processor = 3)]
fn split<const BOTH: bool, const R: usize, S: DeviceCopy, T: Bits, F, Keep>(
    block: Block<THREADS>,
    input: Global<[S]>,
    map: Closure<F>,
    keep: Closure<Keep>,
    links: Output<[u64]>,
    lead: Lead,
    kept: Output<[T]>,
    rest: Output<[T]>,
    count: Output<[usize]>,
) where
    F: Fn(S) -> T + Function,
    Keep: Fn(T) -> bool + Function,
{
    let count = count.atomic();
    let count = &count[0];
    let (warp, lane) = (block.warp(), block.warp().thread());
    let start = (block.index() * THREADS + warp.index() * LANES) * R;
    let len = window(input, start, LANES * R).len();
    let (chain, rows) = Chain::around::<usize, _>(block, links, || {
        lead.fetch(warp, input, start, LANES * R);
        tile::load::<1, R, S, T>(warp, input, start, *map, bits::zeroed())
    });
    // A bit for each row. Most warps are full, and skip the test for the end.
    let choose = |own: usize| {
        let mut choices = [0_u32; 2];
        (0..R).for_each(|r| choices[r / 32] |= u32::from(r * LANES < own && keep(rows[r][0])) << (r % 32));
        choices
    };
    let choices = if len == LANES * R { choose(usize::MAX) } else { choose(len.saturating_sub(lane)) };

    let ours = warp.reduce(choices[0].count_ones() + choices[1].count_ones(), u32::add);
    let warps = scan_warps(block, ours, 0, u32::add);
    let carry = chain.before(warps.total as usize, 0, usize::add);
    if block.thread() == 0 && block.index() + 1 == block.grid().blocks() {
        count.set(carry + warps.total as usize);
    }

    let (before, ours) = (carry + warps.before as usize, ours as usize);
    let kept = window(kept.atomic(), before, ours);
    let rest = window(rest.atomic(), start - before, len - ours);
    let (mut taken, earlier_lanes) = (0, (1 << lane) - 1);
    for (r, [item]) in rows.into_iter().enumerate() {
        let is_kept = choices[r / 32] >> (r % 32) & 1 == 1;
        let votes = warp.ballot(is_kept);
        let at = (taken + (votes & earlier_lanes).count_ones()) as usize;
        if is_kept & (at < kept.len()) {
            kept[at].set(item);
        }
        if BOTH
            && !is_kept
            && let Some(slot) = rest.get(r * LANES + lane - at)
        {
            slot.set(item);
        }
        taken += votes.count_ones();
    }
}
