//! One pass of a radix sort. A block sorts its tile by one digit in shared memory, learns from the blocks before it
//! where each digit's keys go, and writes them there.

use super::progress::Progress;
use super::ranking::{GROUP, GROUPS, PITCH, load, rank};
use super::{DIGITS, Span};
use crate::ahead::Lead;
use crate::key::{Code, Coder};
use crate::tile::window;
use crate::{Collective, Function, Key, LANES};
use std::array::from_fn;
use std::ops::Add;
use warpsafe::bits;
use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
pub struct Pass<K: Key> {
    pub coder: Coder<K>,
    pub byte: u32,
    pub lead: Lead,
}

#[kernel(in_order, blocks_per_processor = 2)]
pub fn pass<
    const WINDOW: usize,
    const R: usize,
    const TILE: usize,
    S: DeviceCopy,
    K: Key,
    V: Bits,
    F: Fn(S) -> K + Function,
>(
    block: Block<DIGITS>,
    elements: Global<[S]>,
    map: Closure<F>,
    values: Global<[V]>,
    Pass { coder, byte, lead }: Pass<K>,
    table: Global<[Span]>,
    words: Output<[u64]>,
    counts: Output<[u64]>,
    sorted_keys: Output<[K]>,
    sorted_values: Output<[V]>,
) {
    let (words, all_counts) = (words.atomic(), counts.atomic());
    let (sorted_keys, sorted_values) = (sorted_keys.atomic(), sorted_values.atomic());
    let (thread, span) = (block.thread(), Span::of(block.index(), table, elements.len()));
    if span.start == span.end {
        return;
    }
    let start = span.start_of(block.index(), TILE);
    let len = (span.end - start).min(TILE);
    let digit = |code: K::Code| code.digit(byte * u8::BITS);
    // What fills the last tile sorts after its keys.
    let (encode, last) = (|element| coder.encode(map(element)), !K::Code::default());
    let codes = load::<R, S, _>(block, window(elements, start, len), encode, last);
    // With values, the cache is the bottleneck, and fetching later keys only adds to its work.
    // For the largest tiles, so does fetching their own values.
    if size_of::<V>() == 0 {
        lead.fetch(block, elements, start, TILE);
    } else if R <= LANES {
        Lead(0).fetch(block, values, start, TILE);
    }
    let (mut code_tile, mut value_tile) =
        (block.shared(|_| bits::zeroed()), block.shared(|_| bits::zeroed()));
    let progress = Progress::new::<K>(block, words, all_counts, span, byte);

    // In a span's last tile, some warps have no keys. The largest tiles have no registers left to tell.
    let has_keys = R > LANES || block.warp().index() * LANES * R < len;
    let mut tallies = block.shared::<[u32; GROUPS * PITCH]>(|_| 0);
    let tallies_of_warp = block.sync(&mut tallies).chunk(block.warp(), LANES / GROUP * PITCH).1;
    let ranks = if has_keys { rank(block.warp(), tallies_of_warp, codes.map(digit)) } else { [0; R] };
    let counts = block.sync(&tallies);
    let counts: [u32; GROUPS] = from_fn(|group| counts[group * PITCH + thread] % (1 << GROUP));
    let count: u32 = counts.iter().sum();
    progress.announce(count);

    let first = block.scan(count, 0, u32::add).before;
    let mut next = first;
    let firsts = block.shared::<[u32; GROUPS * DIGITS]>(|at| {
        next += counts[at / DIGITS];
        next - counts[at / DIGITS]
    });
    let firsts = block.sync(&firsts);
    let places = ranks.map(|word| (word >> u16::BITS) + firsts[word as usize % (GROUPS * DIGITS)]);
    let (code_slots, value_slots) = block.sync((&mut code_tile, &mut value_tile));
    scatter::<R, TILE, _>(code_slots, codes, has_keys, places);
    let values = load::<R, V, V>(block, window(values, start, len), |value| value, bits::zeroed());
    scatter::<R, TILE, V>(value_slots, values, has_keys, places);

    let target = progress.place::<WINDOW>(count).wrapping_sub(first as usize);
    let targets = block.shared::<[usize; DIGITS]>(|_| target);
    let (codes, values, targets) = block.sync((&code_tile, &value_tile, &targets));
    let write = |at: usize, target: usize, end: usize| {
        sorted_keys.slice(0..end)[target].set(coder.decode(codes[at]));
        if size_of::<V>() > 0 {
            sorted_values.slice(0..end)[target].set(values[at]);
        }
    };
    let target = |at: usize| targets[digit(codes[at])].wrapping_add(at);
    // Positions of 32 bits take half the instructions. A check would keep each key waiting for the one before.
    match u32::try_from(sorted_keys.len().wrapping_sub(1)).map(warpsafe::settle) {
        Ok(last) => {
            let write = |at: usize| write(at, (target(at) as u32).min(last) as usize, last as usize + 1);
            if len == TILE {
                (0..R).for_each(|r| write(r * DIGITS + thread));
            } else {
                write_some(thread, len, write);
            }
        }
        Err(_) => write_some(thread, len, |at| write(at, target(at), sorted_keys.len())),
    }
}

#[inline]
fn write_some(thread: usize, len: usize, write: impl Fn(usize)) {
    for at in (thread..len).step_by(DIGITS) {
        warpsafe::unroll::<4>();
        write(at);
    }
}

#[inline]
fn scatter<const R: usize, const TILE: usize, T: Bits>(
    tile: SharedMut<[T; TILE], Block<DIGITS>>,
    items: [T; R],
    has_keys: bool,
    places: [u32; R],
) {
    let slots = tile.atomic();
    if has_keys {
        (0..R).for_each(|r| slots[(places[r] as usize).min(TILE - 1)].set(items[r]));
    }
}
