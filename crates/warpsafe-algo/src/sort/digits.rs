//! Counts the digits of every byte of the keys, in one pass over them.

use super::progress::MARGIN;
use super::{DIGITS, Span};
use crate::key::{Code, Coder};
use crate::tile;
use crate::{Function, Key, LANES};
use warpsafe::prelude::*;

const THREADS: usize = 512;
const ROWS: usize = 16;

/// A block takes `share` of the `tiles`, which have `tile` keys each. It also clears their progress.
///
/// Each lane of a warp counts in a bank of its own. A bank is for one byte, so the lanes take the bytes in
/// different orders.
#[kernel(blocks_per_processor = 2)]
pub fn count_digits<S: DeviceCopy, K: Key, F: Fn(S) -> K + Function>(
    block: Block<THREADS>,
    elements: Global<[S]>,
    map: Closure<F>,
    coder: Coder<K>,
    table: Global<[Span]>,
    (tiles, tile, share): (usize, usize, usize),
    progress: Output<[u64]>,
    counts: Output<[u64]>,
) {
    progress.split_at(MARGIN * DIGITS).1.chunk(block, share * DIGITS).1.fill(|_| 0);
    let (bytes, lane, counts) = (size_of::<K>(), block.warp().thread(), counts.atomic());
    let (mut next, last) = (block.index() * share, tiles.min((block.index() + 1) * share));
    while next < last {
        let span = Span::of(next, table, elements.len());
        if span.start == span.end {
            break;
        }
        let keys = elements.slice(span.start_of(next, tile)..span.end.min(span.start_of(last, tile)));
        next += keys.len().div_ceil(tile).max(1);

        let mut cells = block.shared::<[u32; DIGITS * LANES]>(|_| 0);
        let shared = block.sync(&mut cells).atomic();
        let count = |element: S| {
            let code = coder.encode(map(element));
            for bank in (0..bytes).map(|turn| lane ^ turn) {
                shared[code.digit((bank % bytes) as u32 * u8::BITS) * LANES + bank].add(1);
            }
        };
        let (whole, mut start) = (THREADS * ROWS, 0);
        while start + whole <= keys.len() {
            let rows = tile::load::<1, ROWS, S, S>(block, keys, start, |element| element, keys[start]);
            rows.into_iter().for_each(|[element]| count(element));
            start += whole;
        }
        keys.slice(start..keys.len()).each(block).for_each(|(_, element)| count(element));

        let cells = block.sync(&cells);
        for at in (block.thread()..bytes * DIGITS).step_by(THREADS) {
            let (byte, digit) = (at / DIGITS, at % DIGITS);
            let cell = |copy: usize| cells[digit * LANES + (copy + digit) * bytes % LANES + byte];
            let count: u32 = (0..LANES / bytes).map(cell).sum();
            if count != 0 {
                counts[span.number as usize * bytes * DIGITS + at].add(count.into());
            }
        }
    }
}
