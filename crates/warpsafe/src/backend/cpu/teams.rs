//! The teams of one cluster, as ranges of its threads. A kernel without clusters has one block in each.

use crate::backend::Job;
use std::ops::Range;
use warpsafe_abi::{GROUP_THREADS, Level, WARP_THREADS};

/// The levels between the grid and a thread, from the widest.
pub const LEVELS: [Level; 4] = [Level::Cluster, Level::Block, Level::Group, Level::Warp];

/// The position of `level` in [`LEVELS`].
#[inline]
pub fn side(level: Level) -> usize {
    level as usize - Level::Cluster as usize
}

/// Threads are numbered through the cluster, and teams through the levels.
#[derive(Clone, Copy)]
pub struct Teams {
    sizes: [u32; LEVELS.len()],
    first: [u32; LEVELS.len()],
}

impl Teams {
    pub fn of(job: &Job) -> Self {
        let threads = job.block_threads * job.kernel.cluster_blocks;
        let sizes = [threads, job.block_threads, GROUP_THREADS as u32, WARP_THREADS as u32];
        let mut count = 0;
        let first = sizes.map(|size| {
            count += threads.div_ceil(size);
            count - threads.div_ceil(size)
        });
        Self { sizes, first }
    }

    pub fn threads(&self) -> usize {
        self.sizes[0] as usize
    }

    pub fn count(&self) -> usize {
        self.index(Level::Warp, self.threads())
    }

    /// The number of `thread`'s team at `level`.
    #[inline]
    pub fn index(&self, level: Level, thread: usize) -> usize {
        let within = match level {
            Level::Warp => thread / WARP_THREADS,
            _ if thread < self.size(level) => 0,
            _ => thread / self.size(level),
        };
        self.first[side(level)] as usize + within
    }

    #[inline]
    pub fn size(&self, level: Level) -> usize {
        self.sizes[side(level)] as usize
    }

    pub fn members(&self, level: Level, thread: usize) -> Range<usize> {
        let start = thread - thread % self.size(level);
        start..start + self.size(level)
    }

    /// The block and the thread in it, for a thread of cluster number `cluster`.
    pub fn place(&self, cluster: u32, thread: u32) -> super::grid::Place {
        let [threads, block_threads, ..] = self.sizes;
        super::grid::Place {
            block: cluster * (threads / block_threads) + thread / block_threads,
            thread: thread % block_threads,
        }
    }
}
