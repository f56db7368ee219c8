//! The first keys of each row in an order.
//!
//! A warp streams through a row, and keeps the best so far sorted in its registers. Few keys beat the worst of
//! those, and they wait in each lane until one has no room. Long rows are cut into parts, whose winners meet again.

use crate::key::{Code, Coder};
use crate::network;
use crate::tile::{self, pick, with_runs};
use crate::{Algorithms, Function, Input, Key, LANES, Order, Result, check};
use std::array::from_fn;
use std::convert::identity;
use warpsafe::prelude::*;

const THREADS: usize = 128;
/// The most keys that a lane keeps. For more than that, whole rows are sorted.
const MAX_KEPT: usize = 8;
/// Rows are cut until there are about this many parts, or each has so many keys for one that it keeps.
const BUSY_WARPS: usize = 4096;
const MIN_SHRINKAGE: usize = 32;

/// Keys, and their columns in the input.
type Winners<'a, K> = (&'a mut Buffer<Matrix<K>>, &'a mut Buffer<Matrix<u32>>);

impl Algorithms<'_> {
    /// Sets each row of `keys` to the `k` keys of that row of the input that come first in `order`, and that row of
    /// `columns` to where they were. `k` is the number of columns of both. Of equal keys, the leftmost comes first.
    #[track_caller]
    pub fn top_k<'i, S: DeviceCopy, K: Key>(
        &self,
        input: impl Input<'i, Matrix<S>, K>,
        order: Order,
        keys: &mut Buffer<Matrix<K>>,
        columns: &mut Buffer<Matrix<u32>>,
    ) -> Result {
        let ((input, map), k) = (input.parts(), keys.cols());
        let rows = input.rows();
        check::sides("keys", keys, (rows, k))?;
        check::sides("columns", columns, (rows, k))?;
        if k > input.cols() {
            return check::refuse(
                "keys",
                format!("asks for k = {k}, but a row has only {} keys", input.cols()),
            );
        } else if keys.is_empty() {
            return Ok(());
        } else if k > LANES * MAX_KEPT {
            return self.top_by_sorting(input, map, order, (keys, columns));
        }

        let parts_of = |cols: usize| (BUSY_WARPS / rows).min(cols / (MIN_SHRINKAGE * k.max(LANES))).max(1);
        let (mut parts, unmoved) = (parts_of(input.cols()), self.device.zeros(0)?.into_matrix(0, 0)?);
        if parts == 1 {
            return self.top_of_parts((input, &unmoved), map, order, (keys, columns));
        }
        let mut winners = (self.scratch_matrix(rows * parts, k)?, self.scratch_matrix(rows * parts, k)?);
        self.top_of_parts((input, &unmoved), map, order, (&mut winners.0, &mut winners.1))?;
        loop {
            let (rivals, origins) =
                (winners.0.reshape(rows, parts * k)?, winners.1.reshape(rows, parts * k)?);
            parts = parts_of(parts * k);
            if parts == 1 {
                return self.top_of_parts((&rivals, &origins), identity, order, (keys, columns));
            }
            winners = (self.scratch_matrix(rows * parts, k)?, self.scratch_matrix(rows * parts, k)?);
            self.top_of_parts((&rivals, &origins), identity, order, (&mut winners.0, &mut winners.1))?;
        }
    }

    /// The winners have a row for each part.
    #[track_caller]
    fn top_of_parts<S: DeviceCopy, K: Key>(
        &self,
        (input, origins): (&Buffer<Matrix<S>>, &Buffer<Matrix<u32>>),
        map: impl Fn(S) -> K + Function,
        order: Order,
        (keys, columns): Winners<K>,
    ) -> Result {
        let (size, parts, k) = (Launch::Warps(keys.rows()), keys.rows() / input.rows(), keys.cols());
        let arguments = (input, map, origins, Coder::new(order), parts as u32, keys, columns);
        with_runs!(S, K, |V, R, ITEMS| match k <= LANES {
            true => self.device.launch(top::<1, V, R, S, K, _>, size, arguments),
            false => self.device.launch(top::<MAX_KEPT, V, R, S, K, _>, size, arguments),
        })
    }

    #[track_caller]
    fn top_by_sorting<S: DeviceCopy, K: Key>(
        &self,
        input: &Buffer<Matrix<S>>,
        map: impl Fn(S) -> K + Function,
        order: Order,
        (keys, columns): Winners<K>,
    ) -> Result {
        let (len, cols) = (input.len(), input.cols());
        let (mut all_keys, mut all_columns) = (self.scratch(len)?, self.scratch(len)?);
        let arguments = (input, map, &mut *all_keys, &mut *all_columns);
        self.device.launch(spread::<S, K, _>, Launch::Threads(len), arguments)?;
        let offsets = self.device.upload(&Vec::from_iter((0..=len).step_by(cols)))?;
        let (mut sorted_keys, mut sorted_columns) = (self.scratch(len)?, self.scratch(len)?);
        let rows = self.segments(&offsets)?;
        self.segmented_sort_pairs(
            &*all_keys,
            &all_columns,
            &rows,
            order,
            &mut sorted_keys,
            &mut sorted_columns,
        )?;
        let size = Launch::Threads(keys.len());
        self.device.launch(take::<K>, size, (&*sorted_keys, &*sorted_columns, cols, keys, columns))
    }
}

/// A warp keeps `E` keys in each lane. If the input is itself winners, `origins` has their columns.
#[kernel]
fn top<const E: usize, const V: usize, const R: usize, S: DeviceCopy, K: Key, F: Fn(S) -> K + Function>(
    block: Block<THREADS>,
    input: Global<Matrix<S>>,
    map: Closure<F>,
    origins: Global<Matrix<u32>>,
    coder: Coder<K>,
    parts: u32,
    keys: Output<Matrix<K>>,
    columns: Output<Matrix<u32>>,
) {
    let (warp, lane) = (block.warp(), block.warp().thread());
    let ((index, keys), (_, columns)) = (keys.row(warp), columns.row(warp));
    if keys.is_empty() {
        return;
    }
    let (row, part, k) = ((index as u32 / parts) as usize, index as u32 % parts, keys.len());
    let share = (input.cols() as u32 / parts) as usize / V * V;
    let mut start = part as usize * share;
    let elements = input.row(row).slice(0..if part + 1 == parts { input.cols() } else { start + share });

    // What pads a tile has the last code and a column past the end, so it never wins.
    let none = !<K::Code as Code>::Pair::default();
    let (mut best, mut waiting, mut worst) = ([none; E], [none; E], none);
    while start < elements.len() {
        let runs =
            tile::load::<V, R, S, _>(warp, elements, start, |x| coder.encode(map(x)), !K::Code::default());
        let (code, first) = (|i: usize| runs[i / V][i % V], (start + lane * V) as u32);
        let column = |i: usize| first + (i / V * LANES * V + i % V) as u32;
        let mut hopefuls =
            (0..V * R).fold(0, |bits, i| bits | u32::from(code(i).join(column(i)) < worst) << i);
        start += LANES * V * R;
        loop {
            let has_more = warp.any(hopefuls != 0);
            let is_stuck = warp.any(hopefuls != 0 && waiting[E - 1] != none);
            if is_stuck || !has_more && start >= elements.len() {
                (best, waiting) = (keep_best(warp, best, waiting), [none; E]);
                worst = warp.shuffle(pick(E, (k - 1) % E, |e| best[e]), (k - 1) / E);
            }
            if !has_more {
                break;
            }
            let i = hopefuls.trailing_zeros() as usize;
            let hopeful = pick(V * R, i, code).join(column(i));
            if hopefuls != 0 && hopeful < worst {
                waiting = from_fn(|e| if e == 0 { hopeful } else { waiting[e - 1] });
            }
            hopefuls &= hopefuls.wrapping_sub(1);
        }
    }
    let best = best.map(K::Code::split);
    keys.set_runs([best.map(|(code, _)| coder.decode(code))]);
    columns.set_runs([best.map(|(_, column)| origins.get_or((row, column as usize), column))]);
}

/// The better half of both, in order.
#[inline]
fn keep_best<T: DeviceCopy + Ord, const E: usize>(warp: Warp, best: [T; E], others: [T; E]) -> [T; E] {
    let others = network::sort(warp, others, LANES);
    let backwards = |e: usize| warp.shuffle_xor(others[E - 1 - e], LANES - 1);
    network::merge(warp, from_fn(|e| best[e].min(backwards(e))), LANES)
}

#[kernel]
fn spread<S: DeviceCopy, K: Key, F: Fn(S) -> K + Function>(
    _: Block<THREADS>,
    input: Global<Matrix<S>>,
    map: Closure<F>,
    keys: Output<[K]>,
    columns: Output<[u32]>,
) {
    keys.fill(|GridIndex(i)| map(input[(i / input.cols(), i % input.cols())]));
    columns.fill(|GridIndex(i)| (i % input.cols()) as u32);
}

#[kernel]
fn take<K: Key>(
    _: Block<THREADS>,
    sorted_keys: Global<[K]>,
    sorted_columns: Global<[u32]>,
    cols: usize,
    keys: Output<Matrix<K>>,
    columns: Output<Matrix<u32>>,
) {
    keys.fill(|(row, col)| sorted_keys[row * cols + col]);
    columns.fill(|(row, col)| sorted_columns[row * cols + col]);
}
