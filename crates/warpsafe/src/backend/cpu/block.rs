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
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use warpsafe_abi::{Level, MAX_SHARED_BYTES, WARP_THREADS};
use warpsafe_device::executor::{self, Collective, Executor, Lease, Running};

/// How many atomic operations a thread makes before it lets the others run.
const TURN: u32 = 256;

static BLOCKS_RUN: AtomicU64 = AtomicU64::new(0);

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
    index: u32,
    serial: u64,
    started: Cell<u32>,
    thread: Cell<u32>,
    yielder: Cell<*const Yielder<(), Wait>>,
    atomics: Cell<u32>,
    /// For each thread, its steps with the grid, the block and its warp.
    progress: Box<[[Cell<usize>; 3]]>,
    /// The block, then each warp.
    teams: RefCell<Vec<Team>>,
}

impl<'a> Block<'a> {
    pub fn new(grid: &'a Grid<'a>, worker: &'a Worker, index: u32) -> Self {
        let (threads, words) = (grid.job.block_threads as usize, [MaybeUninit::uninit(); WARP_THREADS]);
        let team = |_| Team { steps: Vec::new(), offered: words, exchanged: words };
        Self {
            grid,
            worker,
            index,
            serial: BLOCKS_RUN.fetch_add(1, Relaxed) + 1,
            started: Cell::new(0),
            thread: Cell::new(0),
            yielder: Cell::new(ptr::null()),
            atomics: Cell::new(0),
            progress: vec![Default::default(); threads].into(),
            teams: RefCell::new((0..=threads / WARP_THREADS).map(team).collect()),
        }
    }

    pub fn threads(&self) -> usize {
        self.progress.len()
    }

    pub fn all_started(&self) -> bool {
        self.started.get() as usize == self.threads()
    }

    /// The thread that runs, or that ran last.
    pub fn place(&self) -> Place {
        Place { block: self.index, thread: self.thread.get() }
    }

    pub fn warp(&self) -> usize {
        self.thread.get() as usize / WARP_THREADS
    }

    /// The body of a fiber.
    pub fn run_threads(&self, yielder: &Yielder<(), Wait>) {
        while !self.all_started() {
            self.switch_to(self.started.replace(self.started.get() + 1), yielder);
            // SAFETY: the launch vouches for the arguments, and each thread starts once.
            unsafe { (self.grid.job.enter)(self.grid.job.arguments) };
        }
    }

    fn switch_to(&self, thread: u32, yielder: *const Yielder<(), Wait>) {
        self.thread.set(thread);
        self.yielder.set(yielder);
        let (blocks, block_threads) = (self.grid.job.blocks, self.grid.job.block_threads);
        // SAFETY: the scheduler unsets this as soon as the fiber stops, and outlives the fiber.
        unsafe {
            let executor =
                mem::transmute::<NonNull<dyn Executor + '_>, NonNull<dyn Executor>>(NonNull::from(self));
            executor::set_running(Some(Running {
                executor,
                thread,
                block: self.index,
                blocks,
                block_threads,
                serial: self.serial,
            }));
        }
    }

    fn suspend(&self, wait: Wait) {
        let (thread, yielder) = (self.thread.get(), self.yielder.get());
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
        Self::team_of(self.thread.get() as usize, level)
    }

    /// Forgets the steps of the running thread's block or warp, whose threads have all taken them.
    pub fn all_met(&self, level: Level) {
        let team = &mut self.teams.borrow_mut()[self.team(level)];
        team.steps.clear();
        team.exchanged = team.offered;
        let members = match level {
            Level::Block => &self.progress,
            _ => &self.progress[self.warp() * WARP_THREADS..][..WARP_THREADS],
        };
        members.iter().for_each(|progress| progress[level as usize].set(0));
    }

    /// Called when no thread can run: they have all ended, or some wait for others that never came.
    pub fn end(&self) -> Outcome {
        let teams = self.teams.borrow();
        let place = |thread: usize| Place { block: self.index, thread: thread as u32 };
        for level in [Level::Warp, Level::Block] {
            for (thread, progress) in self.progress.iter().enumerate() {
                if let Some((step, _)) =
                    teams[Self::team_of(thread, level)].steps.get(progress[level as usize].get())
                {
                    self.grid.fail(place(thread), agreement::skipped(step), step.location.into());
                    return Outcome::Failed;
                }
            }
        }
        let steps = self.progress.iter().map(|progress| progress[Level::Grid as usize].get());
        Outcome::Ended(steps.zip((0..).map(place)).min().expect("a block has threads"))
    }

    /// Takes the running thread's next step, and returns its number.
    #[inline]
    fn step(&self, ours: &Collective) -> usize {
        let progress = &self.progress[self.thread.get() as usize][ours.team as usize];
        let index = progress.replace(progress.get() + 1);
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
        self.teams.borrow_mut()[self.team(Level::Warp)].offered[self.thread.get() as usize % WARP_THREADS] =
            word;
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
