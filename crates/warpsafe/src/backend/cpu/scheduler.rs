//! Runs the threads of one block on fibers.
//!
//! A fiber runs one thread after another until one has to wait. So a kernel that never waits
//! needs one fiber and no switches.

use super::block::{Block, Wait};
use super::check::Idler;
use super::grid::{Grid, Place};
use super::panics;
use crate::Error;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Mutex;
use warpsafe_abi::Level;
use warpsafe_device::executor::{self, Collective};

/// Twice the local memory that CUDA allows a thread. Only the pages that are used take memory.
const STACK_BYTES: usize = 1 << 20;

/// A checked block makes way for others once its threads that can run have given up so many turns each.
const MAX_ROUNDS_IN_VAIN: usize = 16;

/// Mapping a stack costs more than running most threads, so launches pass them on.
static SPARE_STACKS: Mutex<Vec<Stack>> = Mutex::new(Vec::new());
const MAX_SPARE_STACKS: usize = 4096;

struct Stack(DefaultStack);

// SAFETY: a stack that no fiber uses is plain memory.
unsafe impl Send for Stack {}

/// What one host thread keeps from block to block.
#[derive(Default)]
pub struct Worker {
    stacks: RefCell<Vec<Stack>>,
    /// A copy of the grid's first steps, to compare with and take no lock.
    pub grid_steps: RefCell<Vec<Collective>>,
    pub has_used_atomics: Cell<bool>,
    pub idler: Idler,
}

impl Drop for Worker {
    fn drop(&mut self) {
        let mut spare = SPARE_STACKS.lock().unwrap();
        spare.append(self.stacks.get_mut());
        spare.truncate(MAX_SPARE_STACKS);
    }
}

/// Why [`Scheduler::run`] returned.
pub enum Outcome {
    /// With the fewest grid steps that a thread took, and that thread.
    Ended((usize, Place)),
    AtGridBarrier,
    /// It may be waiting for another block.
    Spinning,
    Failed,
}

type Fiber = Coroutine<(), Wait, (), DefaultStack>;

pub struct Scheduler<'a> {
    block: Rc<Block<'a>>,
    ready: VecDeque<Fiber>,
    /// The fibers that wait for the grid, and then those for each team.
    waiting: Vec<Vec<Fiber>>,
    /// With a seed: what shuffles the threads.
    shuffled: Option<fastrand::Rng>,
    /// With a seed or a cluster, each thread gets a fiber of its own. The last of these is next.
    unstarted: Vec<u32>,
    /// The turns that threads have given up since the block last had one.
    turns_in_vain: usize,
}

const GRID_QUEUE: usize = 0;

impl<'a> Scheduler<'a> {
    pub fn new(grid: &'a Grid<'a>, worker: &'a Worker) -> Self {
        let block = Rc::new(Block::new(grid, worker));
        let waiting = (0..=block.layout.count()).map(|_| Vec::new()).collect();
        Self {
            block,
            unstarted: Vec::new(),
            ready: VecDeque::new(),
            waiting,
            shuffled: None,
            turns_in_vain: 0,
        }
    }

    /// Takes on block number `index`. It must be idle.
    pub fn start(&mut self, index: u32) {
        self.block.start(index);
        let seed = self.block.grid.checker.and_then(|checker| checker.checks.seed);
        self.shuffled =
            seed.map(|seed| fastrand::Rng::with_seed(seed ^ u64::from(index).rotate_right(u32::BITS)));
        if seed.is_some() || self.block.grid.job.kernel.cluster_blocks > 1 {
            self.unstarted = (0..self.block.threads() as u32).collect();
            match &mut self.shuffled {
                Some(random) => random.shuffle(&mut self.unstarted),
                None => self.unstarted.reverse(),
            }
            self.block.claim_all_threads();
        }
    }

    /// A block also ends when some of its threads wait for others that never come.
    pub fn is_idle(&self) -> bool {
        self.waiting.iter().all(Vec::is_empty)
    }

    /// Call it again only once the whole grid is at the barrier.
    pub fn run(&mut self) -> Outcome {
        let block = self.block.clone();
        if self.waiting[GRID_QUEUE].len() == block.threads() {
            block.pass_grid_barrier();
            self.release(GRID_QUEUE);
        }
        self.turns_in_vain = 0;
        block.enter();
        while !block.grid.has_failed() {
            if self.turns_in_vain > MAX_ROUNDS_IN_VAIN * self.ready.len().max(1) {
                return Outcome::Spinning;
            } else if self.ready.is_empty() {
                self.add_fiber();
            }
            match self.ready.pop_front() {
                Some(fiber) => self.resume(fiber),
                None if self.waiting[GRID_QUEUE].len() == block.threads() => return Outcome::AtGridBarrier,
                None => return block.end(),
            }
        }
        Outcome::Failed
    }

    /// Adds a fiber for the threads that have not started, if there are any.
    fn add_fiber(&mut self) {
        let only = self.unstarted.pop();
        if only.is_none() && self.block.all_started() {
            return;
        }
        let spare =
            self.block.worker.stacks.borrow_mut().pop().or_else(|| SPARE_STACKS.lock().unwrap().pop());
        let Ok(stack) = spare.map_or_else(|| DefaultStack::new(STACK_BYTES), |stack| Ok(stack.0)) else {
            let device = "the CPU, which needs a stack for each waiting thread,".into();
            return self.block.grid.stop(Error::OutOfMemory { bytes: STACK_BYTES as u128, device });
        };
        let block = self.block.clone();
        // SAFETY: the fiber ends with this scheduler, or else never runs again.
        let fiber = unsafe {
            Fiber::with_stack_unchecked(stack, move |yielder, ()| block.run_threads(only, yielder))
        };
        self.ready.push_back(fiber);
    }

    fn resume(&mut self, mut fiber: Fiber) {
        let result = panic::catch_unwind(AssertUnwindSafe(|| fiber.resume(())));
        executor::leave();
        match result {
            Ok(CoroutineResult::Yield(Wait::For(team))) => self.wait(fiber, team),
            Ok(CoroutineResult::Yield(wait @ (Wait::Briefly | Wait::InVain))) => {
                self.turns_in_vain += usize::from(matches!(wait, Wait::InVain));
                self.add_fiber();
                self.ready.push_back(fiber);
            }
            Ok(CoroutineResult::Yield(Wait::Forever)) => self.ready.push_back(fiber),
            Ok(CoroutineResult::Return(())) => self.retire(fiber),
            Err(payload) => {
                let (message, source) = panics::describe(&*payload);
                self.block.grid.fail(self.block.place(), message, source);
            }
        }
    }

    fn wait(&mut self, fiber: Fiber, team: Level) {
        if team == Level::Grid {
            return self.waiting[GRID_QUEUE].push(fiber);
        }
        let (queue, threads) = (GRID_QUEUE + 1 + self.block.team(team), self.block.layout.size(team));
        self.waiting[queue].push(fiber);
        if self.waiting[queue].len() == threads {
            self.block.all_met(team);
            self.release(queue);
        }
    }

    fn release(&mut self, queue: usize) {
        if let Some(random) = &mut self.shuffled {
            random.shuffle(&mut self.waiting[queue]);
        }
        self.ready.extend(self.waiting[queue].drain(..));
    }

    fn retire(&self, mut fiber: Fiber) {
        if cfg!(panic = "abort") && !fiber.done() {
            return mem::forget(fiber);
        }
        fiber.force_unwind();
        self.block.worker.stacks.borrow_mut().push(Stack(fiber.into_stack()));
    }
}

impl Drop for Scheduler<'_> {
    fn drop(&mut self) {
        let waiting = mem::take(&mut self.waiting).into_iter().flatten();
        mem::take(&mut self.ready).into_iter().chain(waiting).for_each(|fiber| self.retire(fiber));
    }
}
