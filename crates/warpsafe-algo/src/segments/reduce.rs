//! Reduces each segment. Blocks take equal tiles of the input, so the lengths of the segments hardly matter.
//!
//! A block scans its tile, starting again after each segment's last item, and writes the segments that end in it.
//! A last launch adds what earlier tiles hold of each tile's first segment.

use super::{Offset, Segments};
use crate::collective::scan_runs;
use crate::reduce::reduce_in_warp;
use crate::tile::{self, with_runs};
use crate::{Algorithms, Function, Input, LANES, Result, check};
use std::array::from_fn;
use std::convert;
use warpsafe::prelude::*;

const THREADS: usize = 256;
const WARPS: usize = THREADS / LANES;

impl Algorithms<'_> {
    /// Sets `out[i]` to the items of segment `i`, combined as by [`reduce`](Self::reduce).
    #[track_caller]
    pub fn segmented_reduce<'i, S: DeviceCopy, T: Bits, O: Offset>(
        &self,
        input: impl Input<'i, [S], T>,
        segments: &Segments<O>,
        identity: T,
        op: impl Fn(T, T) -> T + Function,
        out: &mut Buffer<[T]>,
    ) -> Result {
        let ((input, map), offsets) = (input.parts(), segments.offsets);
        segments.check_cover(input.len(), "input")?;
        check::length("out", out, segments.len(), "segments")?;
        with_runs!(S, T, |V, R, ITEMS| {
            let tile = THREADS * ITEMS;
            let tiles = input.len().div_ceil(tile).max(1);
            let (mut firsts, mut rests) = (self.scratch(tiles + 1)?, self.scratch(tiles)?);
            self.device.launch(find_firsts::<O>, Launch::Warps(tiles + 1), (offsets, tile, &mut *firsts))?;
            let arguments = (input, map, identity, op, offsets, &*firsts, &mut *rests, &mut *out);
            self.device.launch(
                reduce_tiles::<{ 2 * V }, { R / 2 }, S, T, O, _, _>,
                Launch::Blocks(tiles),
                arguments,
            )?;
            let arguments = (&*rests, identity, op, offsets, &*firsts, tile, out);
            self.device.launch(add_rests::<R, T, O, _>, Launch::Warps(tiles), arguments)
        })
    }
}

/// For each tile, the first segment that ends after its start. The first tile also has the empty ones at 0.
#[kernel]
fn find_firsts<O: Offset>(block: Block<THREADS>, offsets: Global<[O]>, tile: usize, firsts: Output<[usize]>) {
    let (warp, ends) = (block.warp(), offsets.slice(1..offsets.len()));
    let start = (block.index() * WARPS + warp.index()) * tile;
    let (mut first, mut unknown) = (0, if start == 0 { 0 } else { ends.len() });
    // Each lane looks at the last end of a piece.
    while unknown > 0 {
        let piece = unknown.div_ceil(LANES);
        let last = (warp.thread() + 1) * piece - 1;
        let passed =
            warp.ballot(last < unknown && ends[first + last].position() <= start).count_ones() as usize;
        (first, unknown) = (first + passed * piece, (unknown - passed * piece).min(piece - 1));
    }
    firsts.set(warp, first);
}

/// Items in a row, combined from just after the last one that ends a segment.
#[derive(Clone, Copy, DeviceCopy)]
struct Rest<T> {
    total: T,
    has_end: u32,
}

#[kernel(blocks_per_processor = 4)]
fn reduce_tiles<const V: usize, const R: usize, S: DeviceCopy, T: Bits, O: Offset, F, Op>(
    block: Block<THREADS>,
    input: Global<[S]>,
    map: Closure<F>,
    identity: T,
    op: Closure<Op>,
    offsets: Global<[O]>,
    firsts: Global<[usize]>,
    rests: Output<[T]>,
    out: Output<[T]>,
) where
    F: Fn(S) -> T + Function,
    Op: Fn(T, T) -> T + Function,
{
    let (warp, share, out) = (block.warp(), LANES * V * R, out.atomic());
    let start = block.index() * WARPS * share;
    let runs = tile::load::<V, R, S, T>(warp, input, start + warp.index() * share, *map, identity);
    let (first, next) = (firsts[block.index()], firsts[block.index() + 1]);
    let (offsets, out) = (offsets.slice(first..next + 1), out.slice(first..next));
    // Where in the tile a segment's last item is.
    let last_of = |segment: usize| {
        let (from, to) = (offsets[segment].position(), offsets[segment + 1].position());
        (from < to).then(|| to.wrapping_sub(start + 1) % (WARPS * share))
    };

    let mut ends = block.shared::<[u32; THREADS]>(|_| 0);
    let marks = block.sync(&mut ends).atomic();
    for at in (block.thread()..out.len()).step_by(THREADS).filter_map(last_of) {
        marks[at / LANES].or(1 << (at % LANES));
    }
    let ends = block.sync(&ends);
    let ends: [u32; R] = from_fn(|r| {
        let at = warp.index() * share + (r * LANES + warp.thread()) * V;
        ends[at / LANES] >> (at % LANES) & u32::MAX >> (LANES - V)
    });
    // Each item's total since its segment began, and what is left after the run.
    let scan = |r: usize, mut total: T| {
        let totals: [T; V] = from_fn(|v| {
            let own = op(total, runs[r][v]);
            total = if ends[r] >> v & 1 == 1 { identity } else { own };
            own
        });
        (totals, Rest { total, has_end: ends[r] })
    };
    let join = |left: Rest<T>, right: Rest<T>| Rest {
        total: if right.has_end != 0 { right.total } else { op(left.total, right.total) },
        has_end: left.has_end | right.has_end,
    };
    let none = Rest { total: identity, has_end: 0 };
    let (before, rest) = scan_runs::<_, R, THREADS>(block, from_fn(|r| scan(r, identity).1), none, join);
    rests.set(block, rest.total);

    let totals = block.shared::<Tile<[T; V], R, THREADS>>(|(r, _)| scan(r, before[r].total).0);
    let totals = block.sync(&totals);
    for segment in (block.thread()..out.len()).step_by(THREADS) {
        let total = |at: usize| totals[(at / V / LANES % R, at / share * LANES + at / V % LANES)][at % V];
        out[segment].set(last_of(segment).map_or(identity, total));
    }
}

/// A warp completes the first segment that ends in one tile.
#[kernel]
fn add_rests<const R: usize, T: Bits, O: Offset, Op: Fn(T, T) -> T + Function>(
    block: Block<THREADS>,
    rests: Global<[T]>,
    identity: T,
    op: Closure<Op>,
    offsets: Global<[O]>,
    firsts: Global<[usize]>,
    tile: usize,
    out: Output<[T]>,
) {
    let (warp, out) = (block.warp(), out.atomic());
    let index = block.index() * WARPS + warp.index();
    if index >= rests.len() || firsts[index] == firsts[index + 1] {
        return;
    }
    let segment = firsts[index];
    let earlier = (rests, offsets[segment].position() / tile, index);
    let rest = reduce_in_warp::<1, R, T, T>(warp, earlier, convert::identity, identity, *op);
    if warp.thread() == 0 {
        out[segment].set(op(rest, out[segment].get()));
    }
}
