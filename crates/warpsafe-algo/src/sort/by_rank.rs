//! Sorts few keys in one launch, by counting the keys that come before each. That is quadratic, but it keeps the
//! whole GPU busy, where a better algorithm would use one processor.

use super::Job;
use crate::key::Coder;
use crate::{Algorithms, Function, Key, LANES, Result};
use warpsafe::prelude::*;

const THREADS: usize = 512;
const WARPS: usize = THREADS / LANES;
const SHARED_BYTES: usize = 32 * 1024;

pub const fn capacity<K: Key>() -> usize {
    SHARED_BYTES / size_of::<K::Code>()
}

impl Algorithms<'_> {
    #[track_caller]
    pub(super) fn sort_by_rank<S: DeviceCopy, K: Key, V: Bits>(
        &self,
        job: Job<S, impl Fn(S) -> K + Function, K, V>,
    ) -> Result {
        let Job { elements, map, values, coder, sorted_keys, sorted_values } = job;
        let size = Launch::Blocks(elements.len().div_ceil(LANES));
        let arguments = (elements, map, values, coder, sorted_keys, sorted_values);
        match const { size_of::<K::Code>() } {
            4 => self.device.launch(place::<{ capacity::<u32>() }, S, K, V, _>, size, arguments),
            _ => self.device.launch(place::<{ capacity::<u64>() }, S, K, V, _>, size, arguments),
        }
    }
}

/// A block places 32 keys. Each of its warps compares them with some of the groups of 32.
#[kernel]
fn place<const CAPACITY: usize, S: DeviceCopy, K: Key, V: Bits, F: Fn(S) -> K + Function>(
    block: Block<THREADS>,
    elements: Global<[S]>,
    map: Closure<F>,
    values: Global<[V]>,
    coder: Coder<K>,
    sorted_keys: Output<[K]>,
    sorted_values: Output<[V]>,
) {
    let (lane, last) = (block.warp().thread(), !K::Code::default());
    let codes =
        block.shared::<[K::Code; CAPACITY]>(|i| elements.get(i).map_or(last, |&x| coder.encode(map(x))));
    let codes = block.sync(&codes);
    let groups = &codes.as_chunks::<LANES>().0[..elements.len().div_ceil(LANES)];
    let (home, own) = (block.index(), groups[block.index()][lane]);
    let mut rank = 0;
    for index in (block.warp().index()..groups.len()).step_by(WARPS) {
        let group = &groups[index];
        rank += if index < home {
            count(|i| group[i] <= own)
        } else if index > home {
            count(|i| group[i] < own)
        } else {
            count(|i| (group[i] < own) | (group[i] == own) & (i < lane))
        };
    }
    let ranks = block.shared::<Tile<u32, WARPS, LANES>>(|_| rank);
    let ranks = block.sync(&ranks);
    let (sorted_keys, sorted_values) = (sorted_keys.atomic(), sorted_values.atomic());
    if let Some(&value) = values.get(home * LANES + lane).filter(|_| block.warp().index() == 0) {
        let rank = (0..WARPS).map(|warp| ranks[(warp, lane)]).sum::<u32>() as usize;
        sorted_keys[rank].set(coder.decode(own));
        sorted_values[rank].set(value);
    }
}

#[inline]
fn count(is_before: impl Fn(usize) -> bool) -> u32 {
    (0..LANES).map(|i| u32::from(is_before(i))).sum()
}
