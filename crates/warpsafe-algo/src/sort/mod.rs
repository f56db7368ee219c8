//! A stable sort of keys, with or without values.

mod by_merging;
mod by_rank;
mod digits;
mod item;
mod pass;
mod progress;
mod radix;
mod ranking;

pub use item::{Numbered, Plain, Wrap};
pub use radix::{Span, Spans, tile_of};

use crate::key::Coder;
use crate::{Algorithms, Function, Input, Key, Order, Result, check};
use warpsafe::prelude::*;

/// The values of a digit, which is a byte. A block of a radix pass has a thread for each.
const DIGITS: usize = 256;

/// The value of a key that has none.
pub type Nothing = [u8; 0];

/// What a sort reads and writes.
pub struct Job<'a, S, F, K: Key, V> {
    pub elements: &'a Buffer<[S]>,
    pub map: F,
    pub values: &'a Buffer<[V]>,
    pub coder: Coder<K>,
    pub sorted_keys: &'a mut Buffer<[K]>,
    pub sorted_values: &'a mut Buffer<[V]>,
}

impl<'a, S, F, K: Key, V> Job<'a, S, F, K, V> {
    pub fn new(
        (elements, map): (&'a Buffer<[S]>, F),
        values: &'a Buffer<[V]>,
        order: Order,
        sorted_keys: &'a mut Buffer<[K]>,
        sorted_values: &'a mut Buffer<[V]>,
    ) -> Result<Self> {
        check::length("sorted_keys", sorted_keys, elements.len(), "keys")?;
        check::length("values", values, elements.len(), "keys")?;
        check::length("sorted_values", sorted_values, elements.len(), "keys")?;
        Ok(Self { elements, map, values, coder: Coder::new(order), sorted_keys, sorted_values })
    }
}

impl Algorithms<'_> {
    /// Writes the keys to `sorted_keys` in `order`. It needs scratch memory of about their size.
    #[track_caller]
    pub fn sort<'i, S: DeviceCopy, K: Key>(
        &self,
        keys: impl Input<'i, [S], K>,
        order: Order,
        sorted_keys: &mut Buffer<[K]>,
    ) -> Result {
        let (keys, map) = keys.parts();
        let [none, mut sorted_none] = self.no_values(keys.len())?;
        self.sort_whole::<Plain, S, K, _>(Job::new((keys, map), &none, order, sorted_keys, &mut sorted_none)?)
    }

    /// As [`sort`](Self::sort), and moves each value with its key. Equal keys keep their order.
    #[track_caller]
    pub fn sort_pairs<'i, S: DeviceCopy, K: Key, V: Bits>(
        &self,
        keys: impl Input<'i, [S], K>,
        values: &Buffer<[V]>,
        order: Order,
        sorted_keys: &mut Buffer<[K]>,
        sorted_values: &mut Buffer<[V]>,
    ) -> Result {
        let job = Job::new(keys.parts(), values, order, sorted_keys, sorted_values)?;
        self.sort_whole::<Numbered, S, K, V>(job)
    }

    /// They take no memory.
    pub(crate) fn no_values(&self, len: usize) -> Result<[Buffer<[Nothing]>; 2]> {
        Ok([self.device.zeros(len)?, self.device.zeros(len)?])
    }

    #[track_caller]
    fn sort_whole<W: Wrap<K::Code>, S: DeviceCopy, K: Key, V: Bits>(
        &self,
        mut job: Job<S, impl Fn(S) -> K + Function, K, V>,
    ) -> Result {
        let len = job.elements.len();
        if len <= by_rank::capacity::<K>() {
            return self.sort_by_rank(job);
        }
        if len <= by_merging::CAPACITY {
            return self.sort_by_merging::<W, S, K, V>(job);
        }
        let table = self.device.zeros(0)?;
        let spans = |tile: usize| Spans { table: &table, count: 1, tiles: len.div_ceil(tile) };
        if len >= radix::MANY_KEYS
            && radix::shared_bytes::<true, K, V>() <= self.device.properties().max_shared_bytes
        {
            self.radix_sort::<true, S, K, V>(&mut job, spans(tile_of::<true, K, V>()))
        } else {
            self.radix_sort::<false, S, K, V>(&mut job, spans(tile_of::<false, K, V>()))
        }
    }
}
