//! Sorts each segment. One that fits in a block's registers goes through a sorting network, with others of its
//! size. All longer ones go through one radix sort together.

use super::classes::{CLASSES, FIRST_CLASS};
use super::{Offset, Segments};
use crate::key::Coder;
use crate::network::{self, Pairs};
use crate::sort::{Job, Numbered, Plain, Span, Spans, Wrap, tile_of};
use crate::{Algorithms, Function, Input, Key, LANES, Order, Result};
use std::array::from_fn;
use warpsafe::prelude::*;

const THREADS: usize = 256;
/// A thread's items in a short segment, which one warp holds.
const FEW: usize = 1 << FIRST_CLASS;

impl Algorithms<'_> {
    /// Sorts the keys of each segment, as [`sort`](Self::sort) does.
    #[track_caller]
    pub fn segmented_sort<'i, S: DeviceCopy, K: Key, O: Offset>(
        &self,
        keys: impl Input<'i, [S], K>,
        segments: &Segments<O>,
        order: Order,
        sorted_keys: &mut Buffer<[K]>,
    ) -> Result {
        let (keys, map) = keys.parts();
        let [none, mut sorted_none] = self.no_values(keys.len())?;
        self.sort_segments::<Plain, S, K, _, O>(
            Job::new((keys, map), &none, order, sorted_keys, &mut sorted_none)?,
            segments,
        )
    }

    /// Sorts the keys and values of each segment, as [`sort_pairs`](Self::sort_pairs) does.
    #[track_caller]
    pub fn segmented_sort_pairs<'i, S: DeviceCopy, K: Key, V: Bits, O: Offset>(
        &self,
        keys: impl Input<'i, [S], K>,
        values: &Buffer<[V]>,
        segments: &Segments<O>,
        order: Order,
        sorted_keys: &mut Buffer<[K]>,
        sorted_values: &mut Buffer<[V]>,
    ) -> Result {
        self.sort_segments::<Numbered, S, K, V, O>(
            Job::new(keys.parts(), values, order, sorted_keys, sorted_values)?,
            segments,
        )
    }

    #[track_caller]
    fn sort_segments<W: Wrap<K::Code>, S: DeviceCopy, K: Key, V: Bits, O: Offset>(
        &self,
        mut job: Job<S, impl Fn(S) -> K + Function, K, V>,
        segments: &Segments<O>,
    ) -> Result {
        segments.check_cover(job.elements.len(), "keys")?;
        let (census, starts) = (&segments.census, segments.census.starts());
        let list = self.list_by_class(segments.offsets, census)?;
        let first_long = (THREADS * const { many::<W::Item>() }).ilog2() as usize + 1;
        for class in (FIRST_CLASS..first_long).filter(|&class| census.segments[class] > 0) {
            let batch = Batch { start: starts[class], end: starts[class + 1], class: class as u32 };
            let Job { elements, map, values, coder, .. } = job;
            let arguments =
                (elements, map, values, coder, &*list, batch, &mut *job.sorted_keys, &mut *job.sorted_values);
            macro_rules! launch {
                ($E:tt) => {{
                    let size = Launch::Threads((census.segments[class] << class) / $E);
                    self.device.launch(sort_in_registers::<$E, W, S, K, V, O, _>, size, arguments)?
                }};
            }
            if 1 << class <= LANES * FEW {
                launch!(FEW);
                continue;
            }
            match const { many::<W::Item>() } {
                32 => launch!(32),
                16 => launch!(16),
                _ => launch!(8),
            }
        }

        let (count, tile) = (list.len() - starts[first_long], tile_of::<false, K, V>());
        if count == 0 {
            return Ok(());
        }
        // No segment leaves more than one tile partly empty.
        let tiles = census.elements[first_long..CLASSES].iter().sum::<usize>() / tile + count;
        let (mut table, mut taken) = (self.zeroed_scratch::<Span>(tiles)?, self.zeroed_scratch::<u32>(1)?);
        let arguments = (&*list, starts[first_long], tile, &mut *taken, &mut *table);
        self.device.launch(deal_tiles::<O>, Launch::Warps(count), arguments)?;
        self.radix_sort::<false, S, K, V>(&mut job, Spans { table: &table, count, tiles })
    }
}

/// A thread's items in a segment that is not short.
const fn many<Item>() -> usize {
    128 / size_of::<Item>()
}

/// The part of the list that holds one class.
#[derive(Clone, Copy, DeviceCopy)]
struct Batch {
    start: usize,
    end: usize,
    class: u32,
}

/// Each segment has a group of threads with `E` items each, which read and write it side by side.
#[kernel]
fn sort_in_registers<const E: usize, W: Wrap<K::Code>, S: DeviceCopy, K: Key, V: Bits, O: Offset, F>(
    block: Block<THREADS>,
    elements: Global<[S]>,
    map: Closure<F>,
    values: Global<[V]>,
    coder: Coder<K>,
    list: Global<[[O; 2]]>,
    batch: Batch,
    sorted_keys: Output<[K]>,
    sorted_values: Output<[V]>,
) where
    F: Fn(S) -> K + Function,
{
    let shift = (batch.class - E.ilog2()).min(THREADS.ilog2());
    let (group, entry) = (1_u32 << shift, batch.start + (block.grid().thread().0 >> shift));
    let [start, end] = if entry < batch.end { list[entry].map(O::position) } else { [0; 2] };
    let len = end.wrapping_sub(start) as u32;
    let range = || start..start.wrapping_add(len as usize);
    let (elements, values) = (elements.slice(range()), values.slice(range()));
    let (sorted_keys, sorted_values) =
        (sorted_keys.atomic().slice(range()), sorted_values.atomic().slice(range()));
    let member = block.thread() as u32 & (group - 1);
    let position = |e: usize| member + ((e as u32) << shift);

    let code = |at: u32| elements.get(at as usize).map_or(!K::Code::default(), |&x| coder.encode(map(x)));
    let items: [W::Item; E] = from_fn(|e| W::wrap(code(position(e)), position(e)));
    let items = if E == FEW { sort(block.warp(), items, group) } else { sort(block, items, group) };

    let all = block.shared::<Tile<W::Item, E, THREADS, 1>>(|(e, _)| items[e]);
    let (all, leader) = (block.sync(&all), block.thread() as u32 - member);
    let sorted = |at: u32| W::unwrap(all[(at as usize % E, (leader + at / E as u32) as usize % THREADS)]);
    let sorted: [_; E] = from_fn(|e| sorted(position(e)));
    for (e, &(code, from)) in sorted.iter().enumerate() {
        sorted_keys.get(position(e) as usize).inspect(|slot| slot.set(coder.decode(code)));
        if let Some((slot, &value)) = sorted_values.get(position(e) as usize).zip(values.get(from as usize)) {
            slot.set(value);
        }
    }
}

#[inline]
fn sort<T: DeviceCopy + Ord, const E: usize>(team: impl Pairs, items: [T; E], group: u32) -> [T; E] {
    network::sort(team, items, group as usize)
}

/// A warp takes the tiles for one long segment, and enters it in the table for each.
#[kernel]
fn deal_tiles<O: Offset>(
    block: Block<THREADS>,
    list: Global<[[O; 2]]>,
    first_long: usize,
    tile: usize,
    taken: Output<[u32]>,
    table: Output<[Span]>,
) {
    let (warp, taken, table) = (block.warp(), taken.atomic(), table.atomic());
    let number = block.index() * (THREADS / LANES) + warp.index();
    let Some([start, end]) = list.get(first_long + number).map(|bounds| bounds.map(O::position)) else {
        return;
    };
    let tiles = (end - start).div_ceil(tile);
    let first_tile = warp.shuffle(if warp.thread() == 0 { taken[0].add(tiles as u32) } else { 0 }, 0);
    for at in (warp.thread()..tiles).step_by(LANES) {
        table[first_tile as usize + at].set(Span { start, end, first_tile, number: number as u32 });
    }
}
