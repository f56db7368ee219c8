//! Running totals, in one pass over memory.

use crate::ahead::Lead;
use crate::chain::{Chain, THREADS};
use crate::collective::scan_runs;
use crate::tile::{self, with_runs};
use crate::{Algorithms, Function, Input, LANES, Result, check};
use std::array::from_fn;
use warpsafe::prelude::*;

/// Below this many large tiles, small ones keep more of a GPU busy.
const FEW_TILES: usize = 64;
const FEW_RUNS: usize = 2;

impl Algorithms<'_> {
    /// Sets `out[i]` to the items up to and with item `i`, combined as by [`reduce`](Self::reduce).
    #[track_caller]
    pub fn inclusive_scan<'i, S: DeviceCopy, T: Bits>(
        &self,
        input: impl Input<'i, [S], T>,
        identity: T,
        op: impl Fn(T, T) -> T + Function,
        out: &mut Buffer<[T]>,
    ) -> Result {
        self.scan::<true, S, T>(input.parts(), identity, op, out)
    }

    /// Sets `out[i]` to the items before item `i`, combined as by [`reduce`](Self::reduce).
    #[track_caller]
    pub fn exclusive_scan<'i, S: DeviceCopy, T: Bits>(
        &self,
        input: impl Input<'i, [S], T>,
        identity: T,
        op: impl Fn(T, T) -> T + Function,
        out: &mut Buffer<[T]>,
    ) -> Result {
        self.scan::<false, S, T>(input.parts(), identity, op, out)
    }

    #[track_caller]
    fn scan<const INCLUSIVE: bool, S: DeviceCopy, T: Bits>(
        &self,
        (input, map): (&Buffer<[S]>, impl Fn(S) -> T + Function),
        identity: T,
        op: impl Fn(T, T) -> T + Function,
        out: &mut Buffer<[T]>,
    ) -> Result {
        check::length("out", out, input.len(), "input")?;
        macro_rules! launch {
            ($V:ident, $R:tt) => {{
                let blocks = input.len().div_ceil(THREADS * $V * $R);
                let mut chain = self.chain_for::<T>(blocks)?;
                let arguments = (input, map, identity, op, &mut chain.words, self.lead(), out);
                self.device.launch(
                    scan::<INCLUSIVE, $V, $R, S, T, _, _>,
                    Launch::Blocks(blocks),
                    arguments,
                )?;
                chain.queued();
            }};
        }
        with_runs!(S, T, |V, R, ITEMS| match input.len() < FEW_TILES * THREADS * ITEMS {
            true => launch!(V, FEW_RUNS),
            false => launch!(V, R),
        });
        Ok(())
    }
}

#[kernel(in_order, blocks_per_processor = 4)]
fn scan<const INCLUSIVE: bool, const V: usize, const R: usize, S: DeviceCopy, T: Bits, F, Op>(
    block: Block<THREADS>,
    input: Global<[S]>,
    map: Closure<F>,
    identity: T,
    op: Closure<Op>,
    links: Output<[u64]>,
    lead: Lead,
    out: Output<[T]>,
) where
    F: Fn(S) -> T + Function,
    Op: Fn(T, T) -> T + Function,
{
    let (GridIndex(start), out) = out.chunk(block.warp(), LANES * V * R);
    let (chain, runs) = Chain::around::<T, _>(block, links, || {
        if R > FEW_RUNS {
            lead.fetch(block.warp(), input, start, LANES * V * R);
        }
        tile::load::<V, R, S, T>(block.warp(), input, start, *map, identity)
    });
    let (before, total) =
        scan_runs::<T, R, THREADS>(block, from_fn(|r| tile::fold(runs[r], *op)), identity, *op);
    let carry = chain.before(total, identity, *op);
    out.set_runs::<V, R>(from_fn(|r| {
        let mut total = op(carry, before[r]);
        from_fn(|v| {
            let before = total;
            total = op(total, runs[r][v]);
            if INCLUSIVE { total } else { before }
        })
    }));
}
