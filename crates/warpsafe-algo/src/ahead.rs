//! Fetching a later block's input into the cache, so that memory stays busy while this block waits or computes.

use crate::Algorithms;
use warpsafe::prelude::*;

const LINE_BYTES: usize = 128;
/// What is fetched from further ahead than this part of the cache is pushed out before it is read.
const PART_OF_CACHE: usize = 12;

/// How far ahead to fetch, in bytes.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Lead(pub usize);

impl Algorithms<'_> {
    pub(crate) fn lead(&self) -> Lead {
        Lead(self.device.properties().cache_bytes / PART_OF_CACHE)
    }
}

impl Lead {
    /// Fetches the `len` elements that lie this far past `start`.
    #[inline]
    pub fn fetch<S>(self, team: impl Team<Index = usize>, input: Global<[S]>, start: usize, len: usize) {
        let size = size_of::<S>().max(1);
        let step = LINE_BYTES.div_ceil(size);
        for round in 0..len.div_ceil(team.threads() * step) {
            let at = (round * team.threads() + team.thread()) * step;
            if at < len {
                input.prefetch(start + self.0 / size + at);
            }
        }
    }
}
