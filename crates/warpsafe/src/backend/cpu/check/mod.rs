//! The checker: what the CPU executor does besides, for a device that is [checked](crate::Device::checked).

mod block;
mod clocks;
mod regions;
mod requests;
mod shadow;
mod spins;

pub use block::{BlockChecker, Next};
pub use spins::Idler;

use crate::backend::Job;
use crate::{Checks, Profile};
use std::io::{IsTerminal, stderr};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

const PROGRESS_PERIOD: Duration = Duration::from_millis(500);

/// What the workers of one launch share.
pub struct Checker {
    pub checks: Checks,
    kernel: &'static str,
    blocks: u32,
    buffers: regions::Buffers,
    graph: clocks::Graph,
    pub stalls: spins::Stalls,
    pub profile: Mutex<Profile>,
    /// Block `i` starts as number `(step * i + first) % blocks`.
    shuffle: (u64, u64),
    tickets: AtomicU32,
    ended: AtomicU32,
    /// On a terminal: when progress was last shown or the launch began, and whether any has been.
    shown: Option<Mutex<(Instant, bool)>>,
}

impl Checker {
    pub fn new(checks: Checks, job: &Job) -> Self {
        let (buffers, graph, stalls, profile, tickets, ended) = Default::default();
        let (kernel, blocks) = (job.kernel.name, job.clusters());
        let shuffle = checks.seed.map_or((1, 0), |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut below = || random.u64(..u64::from(blocks));
            let first = below();
            (std::iter::repeat_with(below).find(|&step| gcd(step, blocks.into()) == 1).unwrap_or(1), first)
        });
        let shown = stderr().is_terminal().then(|| Mutex::new((Instant::now(), false)));
        Self { checks, kernel, blocks, buffers, graph, stalls, profile, shuffle, tickets, ended, shown }
    }

    /// The number of the block that starts as the `nth`.
    pub fn block_at(&self, nth: u32) -> u32 {
        ((self.shuffle.0 * u64::from(nth) + self.shuffle.1) % u64::from(self.blocks)) as u32
    }

    /// The number for a block that turns out to be `in_order`.
    pub fn ticket(&self) -> u32 {
        self.tickets.fetch_add(1, Relaxed)
    }

    /// Pairs of neighbours, evenly spread, and the last block, since that is where edges are.
    fn samples(&self, block: u32) -> bool {
        let gap = self.checks.sample.map_or(1, |sample| 2 * self.blocks as usize / sample.max(1));
        block as usize % gap.max(1) < 2 || block + 1 == self.blocks
    }

    pub fn note_ended(&self) {
        let ended = self.ended.fetch_add(1, Relaxed) + 1;
        let shown = self.shown.as_ref().and_then(|shown| shown.try_lock().ok());
        if let Some(mut shown) = shown.filter(|shown| shown.0.elapsed() > PROGRESS_PERIOD) {
            *shown = (Instant::now(), true);
            let name = self.kernel.split('<').next().unwrap_or_default();
            eprint!("\r{CLEAR}checking `{name}`: {ended} of {} blocks", self.blocks);
        }
    }
}

const CLEAR: &str = "\x1b[K";

impl Drop for Checker {
    fn drop(&mut self) {
        if self.shown.as_mut().is_some_and(|shown| shown.get_mut().unwrap().1) {
            eprint!("\r{CLEAR}");
        }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
