//! One block, as its threads see it: collectives, shuffles and shared memory.

use super::agreement;
use super::grid::{Grid, Place};
use super::scheduler::{Outcome, Worker};
use crate::backend::SHARED_BYTES;
use corosensei::Yielder;
use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::mem::{self, MaybeUninit};
use std::panic::Location;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use warpsafe_abi::{Level, MAX_SHARED_BYTES, Operation, WARP_THREADS};
use warpsafe_device::executor::{self, Collective, Executor, Lease, Opening, Progress, Running, Thread};

/// How many atomic operations a thread makes before it lets the others run.
const TURN: u32 = 256;

/// Why a fiber stops running.
pub enum Wait {
    /// Until the whole of this team waits too.
    For(Level),
    /// To give other threads a turn.
    Briefly,
    /// The launch has failed.
    Forever,
}

type Words = [MaybeUninit<u32>; WARP_THREADS];

/// What the block, or one warp, has done since all its threads last met.
struct Team {
    steps: Vec<(Collective, Option<(*mut u8, Lease)>)>,
    /// The words that lanes are putting in, and those of the last full exchange.
    offered: Words,
    exchanged: Words,
}

pub struct Block<'a> {
    pub grid: &'a Grid<'a>,
    pub worker: &'a Worker,
    index: Cell<u32>,
    progress: Progress,
    opening: RefCell<Opening>,
    yielder: Cell<*const Yielder<(), Wait>>,
    atomics: Cell<u32>,
    /// For each thread, its steps with the block and with its warp.
    taken: Box<[[Cell<usize>; 2]]>,
    /// The block, then each warp.
    teams: RefCell<Vec<Team>>,
}

fn thread() -> usize {
    executor::thread().index as usize
}

/// Which of a thread's two counts of steps is that of this team.
fn side(team: Level) -> usize {
    usize::from(team != Level::Block)
}

impl<'a> Block<'a> {
    pub fn new(grid: &'a Grid<'a>, worker: &'a Worker) -> Self {
        let (threads, words) = (grid.job.block_threads as usize, [MaybeUninit::uninit(); WARP_THREADS]);
        let team = |_| Team { steps: Vec::new(), offered: words, exchanged: words };
        Self {
            grid,
            worker,
            index: Cell::new(0),
            progress: Progress { started: Cell::new(0), laggard: Cell::default() },
            opening: RefCell::new([Collective::of::<()>(Level::Thread, Operation::Barrier); _]),
            yielder: Cell::new(ptr::null()),
            atomics: Cell::new(0),
            taken: vec![Default::default(); threads].into(),
            teams: RefCell::new((0..=threads / WARP_THREADS).map(team).collect()),
        }
    }

    /// Becomes block number `index`, with no thread started.
    pub fn start(&self, index: u32) {
        self.index.set(index);
        self.progress.started.set(0);
        self.progress.laggard.set((usize::MAX, 0));
        self.atomics.set(0);
        for (known, step) in self.opening.borrow_mut().iter_mut().zip(&*self.worker.grid_steps.borrow()) {
            *known = *step;
        }
        if self.has_steps() {
            self.teams.borrow_mut().iter_mut().for_each(|team| team.steps.clear());
            self.taken.iter().flatten().for_each(|taken| taken.set(0));
        }
    }

    fn has_steps(&self) -> bool {
        self.teams.borrow().iter().any(|team| !team.steps.is_empty())
    }

    pub fn threads(&self) -> usize {
        self.taken.len()
    }

    pub fn all_started(&self) -> bool {
        self.progress.started.get() as usize == self.threads()
    }

    /// The thread that runs, or that ran last.
    pub fn place(&self) -> Place {
        Place { block: self.index.get(), thread: executor::thread().index }
    }

    pub fn warp(&self) -> usize {
        thread() / WARP_THREADS
    }

    /// The body of a fiber.
    pub fn run_threads(&self, yielder: &Yielder<(), Wait>) {
        self.switch_to(executor::thread(), yielder);
        // SAFETY: the launch vouches for the arguments.
        unsafe { (self.grid.job.enter)(self.grid.job.arguments, &self.progress, &self.opening.borrow()) };
    }

    fn switch_to(&self, thread: Thread, yielder: *const Yielder<(), Wait>) {
        self.yielder.set(yielder);
        let (blocks, block_threads) = (self.grid.job.blocks, self.grid.job.block_threads);
        let (block, serial) = (self.index.get(), self.grid.first_serial + u64::from(self.index.get()));
        // SAFETY: the scheduler unsets this as soon as the fiber stops, and outlives the fiber.
        unsafe {
            let executor =
                mem::transmute::<NonNull<dyn Executor + '_>, NonNull<dyn Executor>>(NonNull::from(self));
            executor::switch_to(Running { executor, block, blocks, block_threads, serial }, thread);
        }
    }

    fn suspend(&self, wait: Wait) {
        let (thread, yielder) = (executor::thread(), self.yielder.get());
        self.progress.started.update(|started| started.max(thread.index + 1));
        // SAFETY: it belongs to the fiber that is running.
        unsafe { &*yielder }.suspend(wait);
        self.switch_to(thread, yielder);
    }

    fn abandon(&self) -> ! {
        loop {
            self.suspend(Wait::Forever);
        }
    }

    /// The index in `teams` of `thread`'s block or warp.
    fn team_of(thread: usize, level: Level) -> usize {
        if level == Level::Block { 0 } else { 1 + thread / WARP_THREADS }
    }

    fn team(&self, level: Level) -> usize {
        Self::team_of(thread(), level)
    }

    /// Forgets the steps of the running thread's block or warp, whose threads have all taken them.
    pub fn all_met(&self, level: Level) {
        let team = &mut self.teams.borrow_mut()[self.team(level)];
        team.steps.clear();
        team.exchanged = team.offered;
        let members = match level {
            Level::Block => &self.taken,
            _ => &self.taken[self.warp() * WARP_THREADS..][..WARP_THREADS],
        };
        members.iter().for_each(|taken| taken[side(level)].set(0));
    }

    /// Called when no thread can run: they have all ended, or some wait for others that never came.
    pub fn end(&self) -> Outcome {
        let teams = self.teams.borrow();
        let place = |thread: u32| Place { block: self.index.get(), thread };
        for level in [Level::Warp, Level::Block].into_iter().filter(|_| self.has_steps()) {
            for (thread, taken) in self.taken.iter().enumerate() {
                if let Some((step, _)) =
                    teams[Self::team_of(thread, level)].steps.get(taken[side(level)].get())
                {
                    self.grid.fail(place(thread as u32), agreement::skipped(step), step.location.into());
                    return Outcome::Failed;
                }
            }
        }
        let (steps, thread) = self.progress.laggard.get();
        Outcome::Ended((steps, place(thread)))
    }

    /// Takes the running thread's next step, and returns its number.
    #[inline]
    fn step(&self, ours: &Collective) -> usize {
        let taken = &self.taken[thread()][side(ours.team)];
        let index = if ours.team == Level::Grid {
            executor::take_grid_step()
        } else {
            taken.replace(taken.get() + 1)
        };
        let verdict = if ours.team == Level::Grid {
            let mut steps = self.worker.grid_steps.borrow_mut();
            if index == steps.len() {
                steps.push(self.grid.step(index, ours));
            }
            agreement::compare(&steps[index], ours)
        } else {
            let steps = &mut self.teams.borrow_mut()[self.team(ours.team)].steps;
            if index == steps.len() {
                steps.push((*ours, None));
            }
            agreement::compare(&steps[index].0, ours)
        };
        verdict.map_or_else(|message| self.fail(message, ours.location), |()| index)
    }
}

impl Executor for Block<'_> {
    fn agree(&self, collective: &Collective) {
        self.step(collective);
    }

    fn meet(&self, collective: &Collective) {
        self.step(collective);
        self.suspend(Wait::For(collective.team));
    }

    fn exchange(&self, collective: &Collective, word: MaybeUninit<u32>) -> Words {
        self.teams.borrow_mut()[self.team(Level::Warp)].offered[thread() % WARP_THREADS] = word;
        self.meet(collective);
        self.teams.borrow()[self.team(Level::Warp)].exchanged
    }

    fn allocate(&self, collective: &Collective, layout: Layout) -> (*mut u8, Lease) {
        if let Err(error) = self.grid.job.kernel.within(SHARED_BYTES, layout.size() as u128, MAX_SHARED_BYTES)
        {
            self.grid.stop(error);
            self.abandon();
        }
        let index = self.step(collective);
        let new = || {
            let mut bytes = Vec::<u8>::with_capacity(layout.size() + layout.align());
            let start = bytes.as_mut_ptr().map_addr(|address| address.next_multiple_of(layout.align()));
            (start, Rc::new(bytes) as Lease)
        };
        self.teams.borrow_mut()[self.team(collective.team)].steps[index].1.get_or_insert_with(new).clone()
    }

    fn pause(&self) {
        self.worker.has_used_atomics.set(true);
        self.atomics.set((self.atomics.get() + 1) % TURN);
        if self.atomics.get() == 0 {
            self.suspend(Wait::Briefly);
        }
    }

    fn fail(&self, message: String, location: &'static Location<'static>) -> ! {
        self.grid.fail(self.place(), message, location.into());
        self.abandon()
    }
}
