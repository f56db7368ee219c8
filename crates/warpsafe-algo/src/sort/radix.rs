//! The launches of a radix sort: one counts every digit, then one for each byte of the key moves the keys.
//! It sorts a whole buffer, or several spans of one at once.

use super::digits::count_digits;
use super::pass::{Pass, pass};
use super::progress::MARGIN;
use super::{DIGITS, Job};
use crate::{Algorithms, Function, Key, Result};
use std::convert::identity;
use warpsafe::prelude::*;

/// From here on, the largest tiles keep a GPU busy.
pub const MANY_KEYS: usize = 1 << 22;

/// Keys that are sorted apart from the others. They fill whole tiles, but for the last.
#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub first_tile: u32,
    /// Its number among the spans.
    pub number: u32,
}

impl Span {
    /// With no table, all the keys are one span.
    #[inline]
    pub fn of(tile: usize, table: Global<[Span]>, keys: usize) -> Self {
        table.get_or(tile, Self { start: 0, end: keys, first_tile: 0, number: 0 })
    }

    /// Where a tile of this span starts, if tiles have `len` keys.
    #[inline]
    pub fn start_of(self, tile: usize, len: usize) -> usize {
        self.start + (tile - self.first_tile as usize) * len
    }
}

pub struct Spans<'a> {
    /// The span of each tile. That of a tile which is left over is empty.
    pub table: &'a Buffer<[Span]>,
    pub count: usize,
    pub tiles: usize,
}

/// The keys in a tile. Unless it is `LARGE`, it fits in the shared memory of any GPU.
pub const fn tile_of<const LARGE: bool, K: Key, V>() -> usize {
    let rows = match (size_of::<K::Code>(), size_of::<K::Code>() + size_of::<V>()) {
        (_, ..=4) if LARGE => 44,
        (4, ..=8) if LARGE => 46,
        (_, ..=8) if LARGE => 26,
        (_, ..=16) if LARGE => 22,
        (_, ..=4) => 32,
        (_, ..=8) => 22,
        (_, ..=16) => 11,
        (_, ..=40) => 4,
        _ => 1,
    };
    rows * DIGITS
}

/// No less than a block takes.
pub const fn shared_bytes<const LARGE: bool, K: Key, V>() -> usize {
    const TABLES: usize = 20 * 1024;
    tile_of::<LARGE, K, V>() * (size_of::<K::Code>() + size_of::<V>()) + TABLES
}

impl Algorithms<'_> {
    #[track_caller]
    pub(crate) fn radix_sort<const LARGE: bool, S: DeviceCopy, K: Key, V: Bits>(
        &self,
        job: &mut Job<S, impl Fn(S) -> K + Function, K, V>,
        spans: Spans,
    ) -> Result {
        macro_rules! by_rows {
            ($($rows:literal $window:literal),*) => {
                match const { tile_of::<LARGE, K, V>() / DIGITS } {
                    $($rows => self.radix_sort_in::<$window, $rows, { $rows * DIGITS }, S, K, V>(job, spans),)*
                    _ => unreachable!("every size of tile is listed"),
                }
            };
        }
        // The more there is to write, the fewer earlier tiles it pays to read at once.
        by_rows!(46 1, 44 2, 32 6, 26 2, 22 4, 11 4, 4 4, 1 4)
    }

    #[track_caller]
    fn radix_sort_in<
        const WINDOW: usize,
        const R: usize,
        const TILE: usize,
        S: DeviceCopy,
        K: Key,
        V: Bits,
    >(
        &self,
        job: &mut Job<S, impl Fn(S) -> K + Function, K, V>,
        Spans { table, count, tiles }: Spans,
    ) -> Result {
        let Job { elements, map, values, coder, .. } = *job;
        let (passes, len, size) = (size_of::<K>(), elements.len(), Launch::Blocks(tiles));
        let mut progress = self.scratch::<u64>((MARGIN + tiles) * DIGITS)?;
        let mut counts = self.take_zeros(count * passes * DIGITS)?;
        let kernel = count_digits::<S, K, _>;
        let share = tiles
            .div_ceil(self.device.occupancy(kernel, 0)?.resident_blocks)
            .clamp(1, u32::MAX as usize / TILE);
        let arguments = (elements, map, coder, table, (tiles, TILE, share), &mut *progress, &mut counts);
        self.device.launch(kernel, Launch::Blocks(tiles.div_ceil(share)), arguments)?;

        let spare = if passes == 1 { 0 } else { len };
        let (mut spare_keys, mut spare_values) = (self.scratch(spare)?, self.scratch(spare)?);
        let (mut from, mut to) =
            ((&mut *job.sorted_keys, &mut *job.sorted_values), (&mut *spare_keys, &mut *spare_values));
        // The last pass must end in the result.
        if passes % 2 == 1 {
            (from, to) = (to, from);
        }
        let step = |byte: usize| Pass { coder, byte: byte as u32, lead: self.lead() };
        let arguments =
            (elements, map, values, step(0), table, &mut *progress, &mut counts, &mut *to.0, &mut *to.1);
        self.device.launch(pass::<WINDOW, R, TILE, S, K, V, _>, size, arguments)?;
        for byte in 1..passes {
            (from, to) = (to, from);
            let (keys, values, to) = (&*from.0, &*from.1, (&mut *to.0, &mut *to.1));
            let arguments =
                (keys, identity, values, step(byte), table, &mut *progress, &mut counts, to.0, to.1);
            self.device.launch(pass::<WINDOW, R, TILE, K, K, V, _>, size, arguments)?;
        }
        self.return_zeros(counts);
        Ok(())
    }
}
