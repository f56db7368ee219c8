//! Counting items by bin. Each block counts in its shared memory, then adds that to the result.

use crate::tile::{window, with_runs};
use crate::{Algorithms, Function, Input, LANES, Result, check};
use warpsafe::Integer;
use warpsafe::prelude::*;

const THREADS: usize = 1024;
const RUNS: usize = 4;
/// With this many cells, a processor still holds two blocks.
const CHEAP_CELLS: usize = 12 * 1024;
/// A block counts fewer items than this, so that no cell overflows.
const MAX_SHARE: usize = 1 << 31;
const HALF_BITS: u32 = 16;

impl Algorithms<'_> {
    /// Sets `counts[bin]` to the number of items whose `bin_of` is `bin`. An item past the last bin is not counted.
    ///
    /// The counts are `u32`, or `u64` for 2^32 items or more.
    #[track_caller]
    pub fn histogram<'i, S: DeviceCopy, T, C: Integer + From<u32>>(
        &self,
        input: impl Input<'i, [S], T>,
        bin_of: impl Fn(T) -> usize + Function,
        counts: &mut Buffer<[C]>,
    ) -> Result {
        let (input, map) = input.parts();
        if size_of::<C>() < size_of::<u64>() && u32::try_from(input.len()).is_err() {
            return check::refuse("counts", format!("has 32 bits, too few for {} items", input.len()));
        }
        self.device.clear(counts)?;
        self.count(input, move |element| bin_of(map(element)), counts)
    }

    #[track_caller]
    fn count<S: DeviceCopy, C: Integer + From<u32>, F: Fn(S) -> usize + Function>(
        &self,
        input: &Buffer<[S]>,
        bin_of: F,
        counts: &mut Buffer<[C]>,
    ) -> Result {
        let (bins, room) = (counts.len(), self.device.properties().max_shared_bytes / size_of::<u32>());
        macro_rules! launch {
            ($kernel:expr, $cells:expr, $($argument:expr),*) => {{
                // A block has to count enough to be worth its cells.
                let wanted = input.len().div_ceil($cells.max(THREADS * RUNS));
                let resident = self.device.occupancy($kernel, $cells * size_of::<u32>())?.resident_blocks;
                let size = Launch::Blocks(wanted.min(resident).max(input.len().div_ceil(MAX_SHARE)));
                self.device.launch($kernel, size, (input, bin_of, $($argument,)* SharedLen($cells), counts))
            }};
        }
        with_runs!(S, S, |V, R, ITEMS| if bins < room {
            let copies = 1 << (CHEAP_CELLS / (bins + 1)).clamp(1, LANES).ilog2();
            launch!(count_in_copies::<V, S, C, F>, bins * copies + 1, copies as u32)
        } else {
            launch!(count_in_halves::<V, S, C, F>, bins.div_ceil(2).min(room),)
        })
    }
}

/// Calls `visit` on each element once, in some thread of the grid.
#[inline]
fn visit_all<const V: usize, S: DeviceCopy>(block: Block<THREADS>, input: Global<[S]>, visit: impl Fn(S)) {
    let (warp, blocks, tile) = (block.warp(), block.grid().blocks(), LANES * V * RUNS);
    let mut start = (warp.index() * blocks + block.index()) * tile;
    while start + tile <= input.len() {
        let whole = input.slice(start..start + tile);
        whole.runs::<V, RUNS>(warp, whole[0]).as_flattened().iter().for_each(|&element| visit(element));
        start += THREADS / LANES * blocks * tile;
    }
    window(input, start, tile).each(warp).for_each(|(_, element)| visit(element));
}

/// Each bin has `copies` cells, which spreads the lanes over the banks. The last cell takes what is not counted.
#[kernel(blocks_per_processor = 2)]
fn count_in_copies<const V: usize, S: DeviceCopy, C: Integer + From<u32>, F: Fn(S) -> usize + Function>(
    block: Block<THREADS>,
    input: Global<[S]>,
    bin_of: Closure<F>,
    copies: u32,
    room: DynShared<u32>,
    counts: Output<[C]>,
) {
    let (counts, mut cells) = (counts.atomic(), room.init(|_| 0));
    let (bins, copy) = (counts.len() as u32, block.thread() as u32 & (copies - 1));
    let shared = block.sync(&mut cells).atomic();
    let last = shared.len().checked_sub(1).expect("there is a cell for the rest") as u32;
    visit_all::<V, S>(block, input, |element| {
        let bin = bin_of(element).min(bins as usize) as u32;
        shared[(bin * copies + copy).min(last) as usize].add(1);
    });
    let cells = block.sync(&cells);
    for bin in (block.thread() as u32..bins).step_by(THREADS) {
        let cell = |k: u32| cells[(bin * copies + ((k + copy) & (copies - 1))) as usize];
        add(counts, bin as usize, (0..copies).map(cell).sum());
    }
}

/// Each cell holds two bins. Those that still do not fit are counted in global memory.
#[kernel]
fn count_in_halves<const V: usize, S: DeviceCopy, C: Integer + From<u32>, F: Fn(S) -> usize + Function>(
    block: Block<THREADS>,
    input: Global<[S]>,
    bin_of: Closure<F>,
    room: DynShared<u32>,
    counts: Output<[C]>,
) {
    let (counts, mut cells) = (counts.atomic(), room.init(|_| 0));
    let shared = block.sync(&mut cells).atomic();
    visit_all::<V, S>(block, input, |element| {
        let bin = bin_of(element);
        let Some(cell) = shared.get(bin / 2) else { return add(counts, bin, 1) };
        let shift = (bin % 2) as u32 * HALF_BITS;
        let old = cell.add(1 << shift);
        if (old >> shift) as u16 == u16::MAX {
            add(counts, bin, 1 << HALF_BITS);
            // The low half has carried into the high one, which may have wrapped in turn.
            if shift == 0 {
                counts.get(bin + 1).inspect(|count| _ = count.sub(1.into()));
                add(counts, bin + 1, u32::from(old == u32::MAX) << HALF_BITS);
            }
        }
    });
    let cells = block.sync(&cells);
    for bin in (block.thread()..2 * cells.len()).step_by(THREADS) {
        add(counts, bin, u32::from((cells[bin / 2] >> ((bin % 2) as u32 * HALF_BITS)) as u16));
    }
}

#[inline]
fn add<C: Integer + From<u32>>(counts: Global<[Atomic<C>]>, bin: usize, count: u32) {
    if let Some(total) = counts.get(bin).filter(|_| count != 0) {
        total.add(count.into());
    }
}
