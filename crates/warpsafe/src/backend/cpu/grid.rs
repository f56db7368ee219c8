//! Spreads the blocks of one launch over worker threads.

use super::check::Checker;
use super::panics::Source;
use super::scheduler::{Outcome, Scheduler, Worker};
use super::{agreement, panics};
use crate::backend::{Job, RESIDENT_BLOCKS};
use crate::{Error, KernelFailure};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Barrier, Mutex, OnceLock, PoisonError};
use std::thread::{self, Scope};
use std::{iter, mem};
use warpsafe_device::executor::{self, Collective};

/// The most blocks that a worker takes at once.
const MAX_BATCH: u64 = 256;

/// A thread's place in the grid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub block: u32,
    pub thread: u32,
}

/// What the workers of one launch share.
pub struct Grid<'a> {
    pub job: &'a Job,
    pub checker: Option<&'a Checker>,
    /// The blocks that one worker may have under way.
    share: usize,
    /// That of block 0. No other block of the process has the same.
    pub first_serial: u64,
    next_block: AtomicU64,
    /// The grid's collectives so far.
    steps: Mutex<Vec<Collective>>,
    /// Of the threads that have ended, the one that took the fewest of those steps.
    laggard: Mutex<Option<(usize, Place)>>,
    /// How many times a block has stopped at a grid barrier.
    arrivals: AtomicU64,
    workers: Barrier,
    error: OnceLock<Error>,
}

// SAFETY: the job's arguments are plain data or `Sync`, and are only read.
unsafe impl Sync for Grid<'_> {}

/// Runs `job` to its end. The calling thread is one of the workers.
///
/// # Safety
///
/// `job.arguments` must be valid for `job.enter`.
pub unsafe fn run(job: &Job, workers: usize, checker: Option<&Checker>) -> Result<(), Error> {
    assert!(!executor::is_running(), "a kernel cannot launch another");
    panics::install_hook();
    // A launch can use all the cores and all the fibers, so host threads take turns.
    static NEXT_SERIAL: Mutex<u64> = Mutex::new(1);
    let mut turn = NEXT_SERIAL.lock().unwrap_or_else(PoisonError::into_inner);
    let first_serial = *turn;
    *turn += u64::from(job.blocks);
    let grid = Grid {
        job,
        checker,
        share: job.resident_clusters() / workers,
        first_serial,
        next_block: AtomicU64::new(0),
        steps: Mutex::default(),
        laggard: Mutex::default(),
        arrivals: AtomicU64::new(0),
        workers: Barrier::new(workers),
        error: OnceLock::new(),
    };
    thread::scope(|scope| grid.work_with(scope, workers));
    grid.check_nobody_skipped();
    grid.error.into_inner().map_or(Ok(()), Err)
}

impl Grid<'_> {
    /// Becomes this many workers. Starting a thread is slow, so each new one starts others.
    fn work_with<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>, mut workers: usize) {
        while workers > 1 {
            let others = workers / 2;
            scope.spawn(move || self.work_with(scope, others));
            workers -= others;
        }
        self.work();
    }

    /// Each round takes every block to its end or to the next grid barrier.
    fn work(&self) {
        let worker = Worker::default();
        let (mut waiting, mut laggard) = (Vec::new(), None);
        self.run_round(&worker, VecDeque::new(), &mut waiting, &mut laggard);
        for round in 1.. {
            self.workers.wait();
            if self.has_failed() || self.arrivals.load(Relaxed) < round * u64::from(self.job.clusters()) {
                break;
            }
            // Nobody changes what the test above reads until all have made it.
            self.workers.wait();
            self.run_round(&worker, mem::take(&mut waiting).into(), &mut waiting, &mut laggard);
        }
        let mut slowest = self.laggard.lock().unwrap();
        *slowest = slowest.iter().copied().chain(laggard).min();
    }

    /// Runs the blocks that have not started, and those `under_way`. Only the checker sets a block aside, if it spins.
    fn run_round<'a>(
        &'a self,
        worker: &'a Worker,
        mut under_way: VecDeque<Scheduler<'a>>,
        waiting: &mut Vec<Scheduler<'a>>,
        laggard: &mut Option<(usize, Place)>,
    ) {
        self.checker.inspect(|checker| checker.stalls.enter());
        let (mut new, mut spare) = (self.blocks_for(worker).fuse(), None);
        let (mut to_start, mut in_vain) = (0, 0);
        loop {
            // Once all that are under way have spun, as many again are started.
            if in_vain >= under_way.len() {
                (to_start, in_vain) =
                    (under_way.len().max(1).min(self.share.saturating_sub(under_way.len())), 0);
            }
            let next = (to_start > 0).then(|| new.next()).flatten().map(|index| {
                let mut block = spare.take().unwrap_or_else(|| Scheduler::new(self, worker));
                block.start(self.checker.map_or(index, |checker| checker.block_at(index)));
                to_start -= 1;
                block
            });
            let Some(block) = next.or_else(|| under_way.pop_front()) else { break };
            let others = under_way.len();
            spare = self.advance(block, &mut under_way, waiting, laggard).or(spare);
            in_vain = if under_way.len() > others { in_vain + 1 } else { 0 };
        }
        self.checker.inspect(|checker| checker.stalls.leave(&worker.idler));
    }

    /// Workers would queue for single blocks. But a block that uses atomics may wait for the one before.
    fn blocks_for(&self, worker: &Worker) -> impl Iterator<Item = u32> {
        let (blocks, mut wanted) = (u64::from(self.job.clusters()), 0);
        let batches = iter::from_fn(move || {
            let left = blocks.saturating_sub(self.next_block.load(Relaxed));
            let limit = if worker.has_used_atomics.get() || self.checker.is_some() {
                1
            } else {
                (left / 64).clamp(1, MAX_BATCH)
            };
            wanted = (2 * wanted).clamp(1, limit);
            let first = self.next_block.fetch_add(wanted, Relaxed);
            (first < blocks).then(|| first as u32..blocks.min(first + wanted) as u32)
        });
        batches.flatten().take_while(|_| !self.has_failed())
    }

    /// Runs `block`, and returns it if it can take on another.
    fn advance<'a>(
        &self,
        mut block: Scheduler<'a>,
        under_way: &mut VecDeque<Scheduler<'a>>,
        waiting: &mut Vec<Scheduler<'a>>,
        laggard: &mut Option<(usize, Place)>,
    ) -> Option<Scheduler<'a>> {
        match block.run() {
            Outcome::Ended(slowest) => {
                *laggard = laggard.iter().copied().chain([slowest]).min();
                self.checker.inspect(|checker| checker.note_ended());
                return block.is_idle().then_some(block);
            }
            Outcome::AtGridBarrier => {
                let (blocks, resident) = (
                    self.job.blocks.into(),
                    self.job.resident_clusters() * self.job.kernel.cluster_blocks as usize,
                );
                if let Err(error) = self.job.kernel.within(RESIDENT_BLOCKS, blocks, resident) {
                    self.stop(error);
                }
                self.arrivals.fetch_add(1, Relaxed);
                waiting.push(block);
            }
            Outcome::Spinning => under_way.push_back(block),
            Outcome::Failed => {}
        }
        None
    }

    fn check_nobody_skipped(&self) {
        if let Some((taken, place)) = *self.laggard.lock().unwrap()
            && let Some(step) = self.steps.lock().unwrap().get(taken)
        {
            self.fail(place, agreement::skipped(step), step.location.into());
        }
    }

    /// The grid's step number `index`, which is `ours` if no thread has got that far.
    pub fn step(&self, index: usize, ours: &Collective) -> Collective {
        let mut steps = self.steps.lock().unwrap();
        if index == steps.len() {
            steps.push(*ours);
        }
        steps[index]
    }

    pub fn has_failed(&self) -> bool {
        self.error.get().is_some()
    }

    /// Keeps the first error.
    pub fn stop(&self, error: Error) {
        self.error.get_or_init(|| error);
    }

    pub fn fail(&self, place: Place, message: String, Source { file, line, column }: Source) {
        let (kernel, block, thread) = (self.job.kernel.name, place.block as usize, place.thread as usize);
        let failure =
            KernelFailure { kernel, message, file, line, column, block, thread, device_lost: false };
        self.stop(Error::Kernel(Box::new(failure)));
    }
}
