//! Sorts a moderate number of keys in two launches, where a radix sort would take six. Blocks sort pieces, and then
//! each key finds its place by a binary search in every piece.

use super::{Job, Wrap};
use crate::key::{Coder, Unsigned};
use crate::tile;
use crate::{Algorithms, Collective, Function, Key, Result};
use std::array::from_fn;
use warpsafe::prelude::*;

const THREADS: usize = 512;
/// The keys that a thread sorts.
const KEYS: usize = 8;
const PIECE: usize = THREADS * KEYS;
/// The searches grow with the square of the keys.
pub const CAPACITY: usize = 20 * PIECE;

impl Algorithms<'_> {
    #[track_caller]
    pub(super) fn sort_by_merging<W: Wrap<K::Code>, S: DeviceCopy, K: Key, V: Bits>(
        &self,
        job: Job<S, impl Fn(S) -> K + Function, K, V>,
    ) -> Result {
        let Job { elements, map, values, coder, sorted_keys, sorted_values } = job;
        let mut items = self.scratch(elements.len().next_multiple_of(PIECE))?;
        let size = Launch::Blocks(items.len() / PIECE);
        self.device.launch(sort_pieces::<W, S, K, _>, size, (elements, map, coder, &mut *items))?;
        let (size, arguments) =
            (Launch::Threads(elements.len()), (&*items, values, coder, sorted_keys, sorted_values));
        match const { size_of::<W::Item>() } {
            4 => self.device.launch(merge::<4, 2, { 2 * PIECE / 4 }, W, K, V>, size, arguments),
            8 => self.device.launch(merge::<2, 1, { PIECE / 2 }, W, K, V>, size, arguments),
            _ => self.device.launch(merge::<1, 1, PIECE, W, K, V>, size, arguments),
        }
    }
}

/// What fills the last piece sorts after its keys.
#[kernel]
fn sort_pieces<W: Wrap<K::Code>, S: DeviceCopy, K: Key, F: Fn(S) -> K + Function>(
    block: Block<THREADS>,
    elements: Global<[S]>,
    map: Closure<F>,
    coder: Coder<K>,
    items: Output<[W::Item]>,
) {
    let (GridIndex(start), items) = items.chunk(block, PIECE);
    let codes =
        tile::load::<1, KEYS, S, _>(block, elements, start, |x| coder.encode(map(x)), !K::Code::default());
    let item = |r: usize| W::wrap(codes[r][0], (start + r * THREADS + block.thread()) as u32);
    items.set_runs([block.sort::<_, KEYS>(from_fn(item))]);
}

/// A block copies `P` pieces at a time into shared memory, as `RUNS` runs of `RUN` items. It loads the next while it
/// searches these.
#[kernel]
fn merge<const RUN: usize, const P: usize, const RUNS: usize, W: Wrap<K::Code>, K: Key, V: Bits>(
    block: Block<THREADS>,
    items: Global<[W::Item]>,
    values: Global<[V]>,
    coder: Coder<K>,
    sorted_keys: Output<[K]>,
    sorted_values: Output<[V]>,
) {
    let (sorted_keys, sorted_values, GridIndex(at)) =
        (sorted_keys.atomic(), sorted_values.atomic(), block.grid().thread());
    let (own, home, pieces) = (items[at], block.index() / KEYS, items.len() / PIECE);
    let load = |first: usize| tile::window(items, first * PIECE, P * PIECE).runs::<RUN, KEYS>(block, own);
    let (mut rank, mut first, mut ahead) = (at % PIECE, 0, load(0));
    while first < pieces {
        let copy = block.shared::<[[W::Item; RUN]; RUNS]>(|run| ahead[run / THREADS]);
        ahead = load(first + P);
        let copy = block.sync(&copy);
        for (index, piece) in (first..).zip(copy.as_flattened().as_chunks::<PIECE>().0) {
            // An equal item comes first only from an earlier piece.
            let bound = if index < home {
                Some(own)
            } else {
                own.previous().filter(|_| index > home && index < pieces)
            };
            let count = count_up_to(piece, bound.unwrap_or(own));
            rank += if bound.is_some() { count } else { 0 };
        }
        first += P;
    }
    if at < sorted_keys.len() {
        let (code, from) = W::unwrap(own);
        sorted_keys[rank].set(coder.decode(code));
        sorted_values[rank].set(values[from as usize]);
    }
}

#[inline]
fn count_up_to<T: Ord>(piece: &[T; PIECE], bound: T) -> usize {
    let steps = (0..PIECE.ilog2()).rev().map(|bit| 1 << bit);
    let last =
        steps.fold(0, |count, step| if piece[count + step - 1] <= bound { count | step } else { count });
    last + usize::from(piece[last] <= bound)
}
