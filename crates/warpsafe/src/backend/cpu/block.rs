//! One block, as its threads see it: collectives, shuffles and shared memory.

use super::agreement;
use super::check::{BlockChecker, Next};
use super::grid::{Grid, Place};
use super::scheduler::{Outcome, Worker};
use super::teams::{LEVELS, Teams, side};
use crate::backend::SHARED_BYTES;
use corosensei::Yielder;
use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::{self, MaybeUninit};
use std::panic::Location;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use warpsafe_abi::{Level, MAX_SHARED_BYTES, Operation, WARP_THREADS};
use warpsafe_device::executor::{
    self, Access, Collective, Executor, Lease, Memory, Opening, Origin, Progress, Running, Thread,
};

/// How many atomic operations a thread makes before it lets the others run.
const TURN: u32 = 256;

/// Why a fiber stops running.
pub enum Wait {
    /// Until the whole of this team waits too.
    For(Level),
    /// To give other threads a turn.
    Briefly,
    /// The same, for a thread that the checker sees spinning.
    InVain,
    /// The launch has failed.
    Forever,
}

type Words = [MaybeUninit<u32>; WARP_THREADS];

struct Step {
    collective: Collective,
    /// The thread that got here first.
    leader: usize,
    memory: Option<(*mut u8, Lease)>,
}

/// What one team has done since all its threads last met.
struct Team {
    steps: Vec<Step>,
    /// The words that lanes are putting in, and those of the last full exchange.
    offered: Words,
    exchanged: Words,
}

pub struct Block<'a> {
    pub grid: &'a Grid<'a>,
    pub worker: &'a Worker,
    pub layout: Teams,
    /// That of the cluster.
    index: Cell<u32>,
    /// The threads of the cluster before the running thread's block.
    first_thread: Cell<u32>,
    progress: Progress,
    opening: RefCell<Opening>,
    yielder: Cell<*const Yielder<(), Wait>>,
    atomics: Cell<u32>,
    /// For each thread, its steps with each of its teams.
    taken: Box<[[Cell<usize>; LEVELS.len()]]>,
    teams: RefCell<Vec<Team>>,
    /// What each block is putting into a `gather`.
    gathered: RefCell<BTreeMap<u32, Lease>>,
    checker: RefCell<Option<BlockChecker<'a>>>,
    has_ticket: Cell<bool>,
}

impl<'a> Block<'a> {
    pub fn new(grid: &'a Grid<'a>, worker: &'a Worker) -> Self {
        let (layout, words) = (Teams::of(grid.job), [MaybeUninit::uninit(); WARP_THREADS]);
        let team = |_| Team { steps: Vec::new(), offered: words, exchanged: words };
        Self {
            grid,
            worker,
            index: Cell::new(0),
            layout,
            first_thread: Cell::new(0),
            gathered: RefCell::default(),
            progress: Progress { started: Cell::new(0), laggard: Cell::default() },
            opening: RefCell::new([Collective::of::<()>(Level::Thread, Operation::Barrier); _]),
            yielder: Cell::new(ptr::null()),
            atomics: Cell::new(0),
            taken: vec![Default::default(); layout.threads()].into(),
            teams: RefCell::new((0..layout.count()).map(team).collect()),
            checker: RefCell::new(None),
            has_ticket: Cell::new(false),
        }
    }

    /// Becomes block number `index`, with no thread started.
    pub fn start(&self, index: u32) {
        self.index.set(index);
        self.progress.started.set(0);
        self.progress.laggard.set((usize::MAX, 0));
        self.atomics.set(0);
        if let Some(launch) = self.grid.checker {
            let requests = self.checker.take().map(|last| last.requests).unwrap_or_default();
            *self.checker.borrow_mut() =
                Some(BlockChecker::new(launch, &self.worker.idler, index, self.layout, requests));
            self.has_ticket.set(false);
        }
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

    /// Has each fiber run only the thread that it is given.
    pub fn claim_all_threads(&self) {
        self.progress.started.set(self.threads() as u32);
    }

    /// The thread that runs, or that ran last.
    pub fn place(&self) -> Place {
        self.layout.place(self.index.get(), self.thread() as u32)
    }

    /// Its position in the cluster.
    #[inline]
    fn thread(&self) -> usize {
        (self.first_thread.get() + executor::thread().index) as usize
    }

    /// The body of a fiber: `only` one thread, or all that have not started.
    pub fn run_threads(&self, only: Option<u32>, yielder: &Yielder<(), Wait>) {
        let first = only.map_or(0, |thread| thread - thread % self.grid.job.block_threads);
        let index = only.unwrap_or(self.progress.started.get()) - first;
        self.resume_as(first, Thread::new(index), yielder);
        // SAFETY: the launch vouches for the arguments.
        unsafe { (self.grid.job.enter)(self.grid.job.arguments, &self.progress, &self.opening.borrow()) };
    }

    #[inline]
    fn resume_as(&self, first_thread: u32, thread: Thread, yielder: *const Yielder<(), Wait>) {
        if self.first_thread.replace(first_thread) != first_thread {
            self.enter();
        }
        self.yielder.set(yielder);
        // SAFETY: the scheduler has entered this block, and leaves as soon as the fiber stops.
        unsafe { executor::switch_to(thread) };
    }

    /// Makes this the block that the host thread's fibers belong to.
    pub fn enter(&self) {
        let (blocks, block_threads) = (self.grid.job.blocks, self.grid.job.block_threads);
        let cluster_blocks = self.grid.job.kernel.cluster_blocks;
        let block = self.layout.place(self.index.get(), self.first_thread.get()).block;
        let serial = self.grid.first_serial + u64::from(block);
        let is_checked = self.grid.checker.is_some();
        // SAFETY: only the fibers of this block switch to a thread before the next call, and it outlives them.
        unsafe {
            let executor =
                mem::transmute::<NonNull<dyn Executor + '_>, NonNull<dyn Executor>>(NonNull::from(self));
            executor::enter(Running {
                executor,
                block,
                blocks,
                block_threads,
                cluster_blocks,
                serial,
                is_checked,
            });
        }
    }

    #[inline(always)]
    fn suspend(&self, wait: Wait) {
        let (first_thread, thread, yielder) =
            (self.first_thread.get(), executor::thread(), self.yielder.get());
        self.progress.started.update(|started| started.max(thread.index + 1));
        // SAFETY: it belongs to the fiber that is running.
        unsafe { &*yielder }.suspend(wait);
        self.resume_as(first_thread, thread, yielder);
    }

    #[cold]
    fn refuse(&self, too_large: Layout) -> ! {
        let refusal = self.grid.job.kernel.within(SHARED_BYTES, too_large.size() as u128, MAX_SHARED_BYTES);
        self.grid.stop(refusal.expect_err("it is too large"));
        self.abandon()
    }

    fn abandon(&self) -> ! {
        loop {
            self.suspend(Wait::Forever);
        }
    }

    /// The number of the running thread's team.
    #[inline]
    pub fn team(&self, level: Level) -> usize {
        self.layout.index(level, self.thread())
    }

    /// Forgets the steps of the running thread's team, whose threads have all taken them.
    pub fn all_met(&self, level: Level) {
        let team = &mut self.teams.borrow_mut()[self.team(level)];
        let members = self.layout.members(level, self.thread());
        self.note_met(
            level,
            team.steps.last().is_some_and(|step| step.collective.operation == Operation::Barrier),
        );
        team.steps.clear();
        team.exchanged = team.offered;
        self.taken[members].iter().for_each(|taken| taken[side(level)].set(0));
    }

    fn note_met(&self, team: Level, is_barrier: bool) {
        self.checker
            .borrow_mut()
            .iter_mut()
            .for_each(|checker| checker.meet(team, self.thread(), is_barrier));
    }

    pub fn pass_grid_barrier(&self) {
        self.note_met(Level::Cluster, true);
        self.checker.borrow_mut().iter_mut().for_each(|checker| checker.clocks.pass_grid_barrier());
    }

    fn check<R>(&self, check: impl FnOnce(&mut BlockChecker<'a>, u32) -> R) -> R {
        check(self.checker.borrow_mut().as_mut().expect("the launch is checked"), self.thread() as u32)
    }

    fn obey(&self, verdict: Result<Next, String>, access: &Access) {
        match verdict {
            Ok(Next::GoOn) => {}
            Ok(Next::GiveWay) => self.suspend(Wait::InVain),
            Err(message) => self.fail(message, access.site),
        }
    }

    /// Called when no thread can run: they have all ended, or some wait for others that never came.
    pub fn end(&self) -> Outcome {
        self.note_met(Level::Cluster, false);
        let teams = self.teams.borrow();
        let place = |thread: u32| self.layout.place(self.index.get(), thread);
        for level in LEVELS.into_iter().rev().filter(|_| self.has_steps()) {
            for (thread, taken) in self.taken.iter().enumerate() {
                if let Some(Step { collective: step, leader, .. }) =
                    teams[self.layout.index(level, thread)].steps.get(taken[side(level)].get())
                {
                    let message = agreement::led_by(agreement::skipped(step), *leader);
                    self.grid.fail(place(thread as u32), message, step.location.into());
                    return Outcome::Failed;
                }
            }
        }
        let (steps, thread) = self.progress.laggard.get();
        Outcome::Ended((steps, place(thread)))
    }

    /// Takes the running thread's next step, and returns its number.
    #[inline(always)]
    fn step(&self, ours: &Collective) -> usize {
        if ours.team == Level::Grid {
            return self.step_with_grid(ours);
        }
        let (thread, mut teams) = (self.thread(), self.teams.borrow_mut());
        let (taken, steps) =
            (&self.taken[thread][side(ours.team)], &mut teams[self.layout.index(ours.team, thread)].steps);
        let index = taken.replace(taken.get() + 1);
        match steps.get(index) {
            Some(first) if agreement::agree(&first.collective, ours) => {}
            Some(first) => {
                let message = agreement::led_by(agreement::explain(&first.collective, ours), first.leader);
                drop(teams);
                self.fail(message, ours.location);
            }
            None => steps.push(Step {
                collective: *ours,
                leader: executor::thread().index as usize,
                memory: None,
            }),
        }
        index
    }

    fn step_with_grid(&self, ours: &Collective) -> usize {
        let (index, mut steps) = (executor::take_grid_step(), self.worker.grid_steps.borrow_mut());
        if index == steps.len() {
            steps.push(self.grid.step(index, ours));
        }
        if !agreement::agree(&steps[index], ours) {
            let message = agreement::explain(&steps[index], ours);
            drop(steps);
            self.fail(message, ours.location);
        }
        index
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
        self.teams.borrow_mut()[self.team(Level::Warp)].offered[self.thread() % WARP_THREADS] = word;
        self.meet(collective);
        self.teams.borrow()[self.team(Level::Warp)].exchanged
    }

    fn gather(&self, collective: &Collective, own: Lease) -> Vec<Lease> {
        self.gathered.borrow_mut().insert(self.first_thread.get(), own);
        self.meet(collective);
        let all = self.gathered.borrow().values().cloned().collect();
        self.meet(collective);
        all
    }

    fn allocate(&self, collective: &Collective, layout: Layout) -> (*mut u8, Lease) {
        if layout.size() > MAX_SHARED_BYTES {
            self.refuse(layout);
        }
        let index = self.step(collective);
        let new = || {
            let mut bytes = Vec::<u8>::with_capacity(layout.size() + layout.align());
            let start = bytes.as_mut_ptr().map_addr(|address| address.next_multiple_of(layout.align()));
            (start, Rc::new(bytes) as Lease)
        };
        self.teams.borrow_mut()[self.team(collective.team)].steps[index]
            .memory
            .get_or_insert_with(new)
            .clone()
    }

    fn pause(&self) -> bool {
        self.worker.has_used_atomics.set(true);
        self.atomics.set((self.atomics.get() + 1) % TURN);
        if self.atomics.get() == 0 {
            self.suspend(Wait::Briefly);
        }
        self.grid.checker.is_some()
    }

    fn give_way(&self) {
        self.suspend(Wait::Briefly);
    }

    fn fail(&self, message: String, location: &'static Location<'static>) -> ! {
        self.grid.fail(self.place(), message, location.into());
        self.abandon()
    }

    fn register(&self, memory: &Memory) -> u32 {
        self.check(|checker, _| checker.register(memory))
    }

    fn access(&self, origin: Origin, access: &Access) {
        let verdict = self.check(|checker, thread| checker.access(thread, origin, access));
        self.obey(verdict, access);
    }

    fn atomic(&self, access: &Access, operation: &mut dyn FnMut()) {
        let verdict = self.check(|checker, thread| checker.atomic(thread, access, operation));
        self.obey(verdict, access);
    }

    fn fence(&self) {
        self.check(|checker, thread| checker.clocks.fence(thread));
    }

    fn in_order(&self) {
        if let Some(launch) = self.grid.checker.filter(|_| !self.has_ticket.replace(true)) {
            self.index.set(launch.ticket());
            self.check(|checker, _| checker.renumber(self.index.get()));
            self.enter();
        }
    }
}

impl Drop for Block<'_> {
    fn drop(&mut self) {
        if let Some((launch, checker)) = self.grid.checker.zip(self.checker.take()) {
            launch.profile.lock().unwrap().add(checker.requests.lines(self.grid.job.kernel.name));
        }
    }
}
