//! What the tiles of a radix pass tell each other about the digit of the calling thread.
//!
//! A tile first publishes its own count, and later where its last key goes. Each pass marks the two with higher
//! numbers than the pass before, so the words are cleared only once.

use super::{DIGITS, Span};
use crate::Collective;
use std::array::from_fn;
use std::ops::Add;
use warpsafe::prelude::*;

/// A tile's word for a digit holds a count, and above it how far the tile has come.
const COUNT_BITS: u32 = 56;
const COUNTED: u32 = 1;
const PLACED: u32 = 2;

/// The rows of words before the first tile's, which a window can reach.
pub const MARGIN: usize = 8;

pub struct Progress<'a> {
    block: Block<DIGITS>,
    words: Global<'a, [Atomic<u64>]>,
    byte: u32,
    /// Only a span's first tile knows its place from the start.
    known_place: Option<u64>,
}

impl<'a> Progress<'a> {
    /// A span's first tile takes its `counts`, and leaves them zero.
    #[inline]
    pub fn new<K>(
        block: Block<DIGITS>,
        words: Global<'a, [Atomic<u64>]>,
        counts: Global<[Atomic<u64>]>,
        span: Span,
        byte: u32,
    ) -> Self {
        let known_place = (block.index() == span.first_tile as usize).then(|| {
            let row = span.number as usize * size_of::<K>() + byte as usize;
            span.start as u64 + block.scan(counts[row * DIGITS + block.thread()].swap(0), 0, u64::add).before
        });
        Self { block, words, byte, known_place }
    }

    #[inline]
    fn publish(&self, stage: u32, count: u64) {
        let word = &self.words[(MARGIN + self.block.index()) * DIGITS + self.block.thread()];
        word.set(u64::from(2 * self.byte + stage) << COUNT_BITS | count);
    }

    #[inline]
    pub fn announce(&self, count: u32) {
        let stage = if self.known_place.is_some() { PLACED } else { COUNTED };
        self.publish(stage, self.known_place.unwrap_or(0) + u64::from(count));
    }

    /// Where the tile's first key of this digit goes.
    #[inline]
    pub fn place<const WINDOW: usize>(&self, count: u32) -> usize {
        let place = self.known_place.unwrap_or_else(|| self.look_back::<WINDOW>());
        self.publish(PLACED, place + u64::from(count));
        place as usize
    }

    /// Adds up earlier tiles' counts, `WINDOW` at a time, back to one that has its place.
    #[inline]
    fn look_back<const WINDOW: usize>(&self) -> u64 {
        const { assert!(WINDOW <= MARGIN) };
        let (mut tile, mut sum, mut is_placed) = (self.block.index(), 0_u64, false);
        while !is_placed {
            let start = (MARGIN + tile - WINDOW) * DIGITS + self.block.thread();
            let rows = self.words.slice(start..start + WINDOW * DIGITS);
            let words: [u64; WINDOW] = from_fn(|k| rows[(WINDOW - 1 - k) * DIGITS].get());
            let mut goes_on = true;
            for word in words {
                let stage = ((word >> COUNT_BITS) as u32).wrapping_sub(2 * self.byte);
                let is_there = goes_on & (stage.wrapping_sub(COUNTED) <= PLACED - COUNTED);
                sum = sum.wrapping_add(if is_there { word } else { 0 });
                is_placed |= goes_on & (stage == PLACED);
                goes_on &= stage == COUNTED;
                tile -= usize::from(goes_on);
            }
        }
        sum % (1 << COUNT_BITS)
    }
}
