//! Softmax and layer norm. A warp or a block holds a row in its registers, so it is read once.

use crate::ahead::Lead;
use crate::tile::{self, window, with_runs};
use crate::{Algorithms, Collective, Float, Function, Input, LANES, Real, Result, check};
use std::array::from_fn;
use std::ops::Add;
use warpsafe::bits;
use warpsafe::prelude::*;

/// The threads of a block whose warps each have a row.
const NARROW: usize = 128;
const TWO_WARPS: usize = 2 * LANES;
const MEDIUM: usize = 256;
/// The threads for the longest rows, whose later items are read again at each step.
const WIDE: usize = 512;

/// Launches a team that just holds a row. Unless all rows are aligned, a run is one item.
macro_rules! launch {
    ($device:expr, $kernel:ident, $input:ident, $arguments:ident) => {
        with_runs!(S, T, |V, R, ITEMS| match $input.cols().is_multiple_of(V) {
            true => launch!(@teams $device, $kernel, $input, $arguments, V, R),
            false => launch!(@teams $device, $kernel, $input, $arguments, 1, ITEMS),
        })
    };
    (@teams $device:expr, $kernel:ident, $input:ident, $arguments:ident, $V:tt, $R:tt) => {{
        let (warps, blocks) = (Launch::Warps($input.rows()), Launch::Blocks($input.rows()));
        match $input.cols().div_ceil($V * $R) {
            threads if threads <= LANES / 2 => {
                $device.launch($kernel::<true, NARROW, $V, { $R / 2 }, S, T, _>, warps, $arguments)
            }
            // One warp could hold these, but its registers would leave room for too few others.
            ..=LANES => $device.launch($kernel::<false, TWO_WARPS, $V, { $R / 2 }, S, T, _>, blocks, $arguments),
            ..=NARROW => $device.launch($kernel::<false, NARROW, $V, $R, S, T, _>, blocks, $arguments),
            ..=MEDIUM => $device.launch($kernel::<false, MEDIUM, $V, $R, S, T, _>, blocks, $arguments),
            _ => $device.launch($kernel::<false, WIDE, $V, $R, S, T, _>, blocks, $arguments),
        }
    }};
}

impl Algorithms<'_> {
    /// Sets each row of `out` to the exponentials of that row's items, divided by their sum.
    #[track_caller]
    pub fn softmax<'i, S: Bits, T: Float>(
        &self,
        input: impl Input<'i, Matrix<S>, T>,
        out: &mut Buffer<Matrix<T>>,
    ) -> Result {
        let (input, map) = input.parts();
        check::sides("out", out, (input.rows(), input.cols()))?;
        let arguments = (input, map, out, self.rows_ahead(input));
        launch!(self.device, softmax, input, arguments)
    }

    /// Sets `out` to `(item - mean) / sqrt(variance + epsilon) * scale[column] + shift[column]`, with the mean and
    /// the biased variance of each row.
    #[track_caller]
    pub fn layer_norm<'i, S: Bits, T: Float>(
        &self,
        input: impl Input<'i, Matrix<S>, T>,
        scale: &Buffer<[T]>,
        shift: &Buffer<[T]>,
        epsilon: T::Wide,
        out: &mut Buffer<Matrix<T>>,
    ) -> Result {
        let (input, map) = input.parts();
        check::sides("out", out, (input.rows(), input.cols()))?;
        check::length("scale", scale, input.cols(), "input's columns")?;
        check::length("shift", shift, input.cols(), "input's columns")?;
        let arguments = (input, map, scale, shift, epsilon, out, self.rows_ahead(input));
        launch!(self.device, layer_norm, input, arguments)
    }

    /// Which later row a team fetches into the cache.
    fn rows_ahead<S>(&self, input: &Buffer<Matrix<S>>) -> u32 {
        (self.lead().0 / 2 / (input.cols() * size_of::<S>()).max(1)) as u32
    }
}

#[kernel]
fn softmax<const BY_WARP: bool, const N: usize, const V: usize, const R: usize, S: Bits, T: Float, F>(
    block: Block<N>,
    input: Global<Matrix<S>>,
    map: Closure<F>,
    out: Output<Matrix<T>>,
    rows_ahead: u32,
) where
    F: Fn(S) -> T + Function,
{
    #[inline]
    fn of<const V: usize, const R: usize, S: Bits, T: Float>(
        team: impl Owner,
        input: Global<Matrix<S>>,
        map: impl Fn(S) -> T,
        out: Output<Matrix<T>>,
        rows_ahead: u32,
    ) {
        let (index, out) = out.row(team);
        let row = read::<V, R, _, _, _>(team, input, index, rows_ahead, |x| map(x).widen());
        let max = row.reduce(f32::NEG_INFINITY.into(), |x| x, Real::max);
        let row = row.map(|x| T::exp(x - max));
        let share = T::Wide::from(1.0) / row.reduce(0.0.into(), |x| x, Add::add);
        row.write(out, |_| |_, run| run.map(|x| T::narrow(x * share)));
    }
    if BY_WARP {
        of::<V, R, S, T>(block.warp(), input, *map, out, rows_ahead)
    } else {
        of::<V, R, S, T>(block, input, *map, out, rows_ahead)
    }
}

#[kernel]
fn layer_norm<const BY_WARP: bool, const N: usize, const V: usize, const R: usize, S: Bits, T: Float, F>(
    block: Block<N>,
    input: Global<Matrix<S>>,
    map: Closure<F>,
    scale: Global<[T]>,
    shift: Global<[T]>,
    epsilon: T::Wide,
    out: Output<Matrix<T>>,
    rows_ahead: u32,
) where
    F: Fn(S) -> T + Function,
{
    #[inline]
    fn of<const V: usize, const R: usize, S: Bits, T: Float>(
        team: impl Owner,
        input: Global<Matrix<S>>,
        map: impl Fn(S) -> T,
        (scale, shift, epsilon): (Global<[T]>, Global<[T]>, T::Wide),
        out: Output<Matrix<T>>,
        rows_ahead: u32,
    ) {
        let (index, out) = out.row(team);
        let (zero, count) = (T::Wide::default(), T::Wide::of_count(input.cols() as u32));
        let row = read::<V, R, _, _, _>(team, input, index, rows_ahead, |x| map(x).widen());
        let mean = row.reduce(zero, |x| x, Add::add) / count;
        let row = row.map(|x| x - mean);
        let factor = T::Wide::from(1.0) / (row.reduce(zero, |x| x * x, Add::add) / count + epsilon).sqrt();
        row.write(out, |start| {
            let [scale, shift] = [scale, shift]
                .map(|all| window(all, start, row.tile_len()).runs::<V, R>(team, bits::zeroed()));
            move |r, run| {
                from_fn(|v| T::narrow((run[v] * factor).mul_add(scale[r][v].widen(), shift[r][v].widen())))
            }
        });
    }
    let rest = (scale, shift, epsilon);
    match BY_WARP {
        true => of::<V, R, S, T>(block.warp(), input, *map, rest, out, rows_ahead),
        false => of::<V, R, S, T>(block, input, *map, rest, out, rows_ahead),
    }
}

trait Owner: Collective + Within<Grid> {}

impl<O: Collective + Within<Grid>> Owner for O {}

/// A row of whole runs. The team holds its first tile, and makes the rest with `map` whenever it needs them.
struct Row<'a, const V: usize, const R: usize, O, S, W, F> {
    team: O,
    held: [[W; V]; R],
    elements: Global<'a, [S]>,
    map: F,
}

#[inline]
fn read<'a, const V: usize, const R: usize, O: Owner, S: Bits, W: Real>(
    team: O,
    input: Global<'a, Matrix<S>>,
    index: usize,
    rows_ahead: u32,
    map: impl Fn(S) -> W,
) -> Row<'a, V, R, O, S, W, impl Fn(S) -> W> {
    let mut row = Row { team, held: [[W::default(); V]; R], elements: input.row(index), map };
    Lead(0).fetch(team, input.row(index + rows_ahead as usize), 0, row.tile_len());
    row.held = row.tile(0);
    row
}

impl<'a, const V: usize, const R: usize, O: Owner, S: Bits, W: Real, F: Fn(S) -> W>
    Row<'a, V, R, O, S, W, F>
{
    #[inline]
    fn tile_len(&self) -> usize {
        self.team.threads() * V * R
    }

    /// Whether the row reaches the caller's run `r` of the tile at `start`.
    #[inline]
    fn has(&self, start: usize, r: usize) -> bool {
        r * self.team.threads() * V < self.elements.len().saturating_sub(start + self.team.thread() * V)
    }

    #[inline]
    fn tile(&self, start: usize) -> [[W; V]; R] {
        let runs = window(self.elements, start, self.tile_len()).runs::<V, R>(self.team, bits::zeroed());
        from_fn(|r| if self.has(start, r) { runs[r].map(&self.map) } else { [W::default(); V] })
    }

    /// Calls `visit` with the start and the items of each tile.
    #[inline]
    fn for_tiles(&self, mut visit: impl FnMut(usize, [[W; V]; R])) {
        visit(0, self.held);
        let mut start = self.tile_len();
        while self.team.threads() == WIDE && start < self.elements.len() {
            visit(start, self.tile(start));
            start += self.tile_len();
        }
    }

    #[inline]
    fn map(self, change: impl Fn(W) -> W) -> Row<'a, V, R, O, S, W, impl Fn(S) -> W> {
        let held = from_fn(|r| if self.has(0, r) { self.held[r].map(&change) } else { self.held[r] });
        Row { team: self.team, held, elements: self.elements, map: move |x| change((self.map)(x)) }
    }

    #[inline]
    fn reduce(&self, identity: W, term: impl Fn(W) -> W, op: impl Fn(W, W) -> W) -> W {
        let mut total = identity;
        self.for_tiles(|start, runs| {
            for (r, run) in runs.iter().enumerate() {
                if self.has(start, r) {
                    total = op(total, tile::fold(run.map(&term), &op));
                }
            }
        });
        self.team.reduce(total, op)
    }

    /// `results` gets the start of each tile, and what it returns gets each of the caller's runs, with its number.
    #[inline]
    fn write<T: Bits, G: Fn(usize, [W; V]) -> [T; V]>(
        &self,
        out: GlobalMut<[T], O>,
        results: impl Fn(usize) -> G,
    ) {
        let mut rest = Some(out);
        self.for_tiles(|start, runs| {
            let Some(out) = rest.take() else { return };
            let len = out.len().min(self.tile_len());
            let (tile, after) = out.split_at(len);
            let result = results(start);
            tile.set_runs::<V, R>(from_fn(|r| {
                if self.has(start, r) { result(r, runs[r]) } else { bits::zeroed() }
            }));
            rest = Some(after);
        });
    }
}
