//! What a kernel asks of the CPU executor, and the little that is done without asking.

use super::watch::{Access, Memory, Origin};
use crate::arch::{Collective, Level};
use core::alloc::Layout;
use core::any::Any;
use core::cell::Cell;
use core::mem::MaybeUninit;
use core::panic::Location;
use core::ptr::{self, NonNull};
use std::rc::Rc;
use std::string::String;
use std::vec::Vec;
use warpsafe_abi::WARP_THREADS;

/// Runs the threads of one block. A method does not return if the threads disagree.
pub trait Executor {
    /// Compares `collective` with what the threads that came earlier did at this step.
    fn agree(&self, collective: &Collective);
    /// As `agree`, then waits for the whole team.
    fn meet(&self, collective: &Collective);
    /// As `meet`, and returns the word of each lane of the warp.
    fn exchange(&self, collective: &Collective, word: MaybeUninit<u32>) -> [MaybeUninit<u32>; WARP_THREADS];
    /// As `meet`, for a cluster. It returns what the threads of each block gave.
    fn gather(&self, collective: &Collective, own: Lease) -> Vec<Lease>;
    /// As `agree`, and returns the same new memory to the whole team.
    fn allocate(&self, collective: &Collective, layout: Layout) -> (*mut u8, Lease);
    /// Gives other threads a turn now and then, in case this one is waiting for them. It says whether the launch is
    /// checked.
    fn pause(&self) -> bool;
    /// Gives other threads a turn now.
    fn give_way(&self);
    /// Ends the launch with an error.
    fn fail(&self, message: String, location: &'static Location<'static>) -> !;

    /// The rest are called only in a launch that is checked. This numbers `memory`, or gives 0 if it is not watched.
    fn register(&self, memory: &Memory) -> u32;
    /// Returns only if the access may be made.
    fn access(&self, origin: Origin, access: &Access);
    /// Runs `operation`, which makes the access.
    fn atomic(&self, access: &Access, operation: &mut dyn FnMut());
    /// The thread has passed a fence.
    fn fence(&self);
    /// The kernel is `in_order`, and this thread has just started.
    fn in_order(&self);
}

/// Keeps shared memory alive for as long as any box refers to it.
pub type Lease = Rc<dyn Any>;

/// The block that this host thread is running.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Running {
    pub executor: NonNull<dyn Executor>,
    pub block: u32,
    pub blocks: u32,
    pub block_threads: u32,
    pub cluster_blocks: u32,
    /// Different for every block that the process runs, and never 0.
    pub serial: u64,
    pub is_checked: bool,
}

/// The thread of that block which runs, or which ran last.
#[derive(Clone, Copy)]
pub struct Thread {
    /// Its position in the block.
    pub index: u32,
    /// How many steps it has taken with the grid.
    pub grid_steps: usize,
    /// Null while no thread runs.
    opening: *const Opening,
}

impl Thread {
    /// One that has not started.
    #[inline]
    pub fn new(index: u32) -> Self {
        Self { index, grid_steps: 0, opening: ptr::null() }
    }
}

/// The grid's first steps. A thread that does the same needs no call to the executor.
/// A step that is not known yet has `Level::Thread`.
pub type Opening = [Collective; 4];

/// How far the threads of a block have got.
pub struct Progress {
    /// While a thread runs without waiting, this lags behind.
    pub started: Cell<u32>,
    /// Of the threads that have ended: the fewest grid steps that one took, and its index.
    pub laggard: Cell<(usize, u32)>,
}

std::thread_local! {
    static RUNNING: Cell<MaybeUninit<Running>> = const { Cell::new(MaybeUninit::uninit()) };
    static THREAD: Cell<Thread> = const { Cell::new(Thread { index: 0, grid_steps: 0, opening: ptr::null() }) };
}

/// Whether this host thread is inside a kernel.
#[inline]
pub fn is_running() -> bool {
    !thread().opening.is_null()
}

/// See [`Thread`].
#[inline]
pub fn thread() -> Thread {
    THREAD.get()
}

/// Names the block whose threads run from now on.
///
/// # Safety
///
/// The executor must live while one of them runs, and must keep the promises of its trait.
#[inline]
pub unsafe fn enter(running: Running) {
    RUNNING.set(MaybeUninit::new(running));
}

/// Switches to another GPU thread.
///
/// # Safety
///
/// It must be of the block that was last [entered](enter). Until the next call or [`leave`], no kernel code may run but
/// that of `thread`, or of one that starts later.
#[inline]
pub unsafe fn switch_to(thread: Thread) {
    THREAD.set(thread);
}

/// Switches to no GPU thread.
#[inline]
pub fn leave() {
    THREAD.set(Thread { opening: ptr::null(), ..thread() });
}

/// Counts a step of the running thread with the grid, and returns its number.
#[inline]
pub fn take_grid_step() -> usize {
    THREAD.replace(Thread { grid_steps: thread().grid_steps + 1, ..thread() }).grid_steps
}

/// Starts the thread that was switched to.
///
/// # Safety
///
/// As [`run_threads`], which must follow.
#[inline(always)]
pub(crate) unsafe fn begin(opening: &Opening) {
    THREAD.set(Thread { opening, ..thread() });
}

/// Runs `kernel` as the thread that was switched to, and as each later one that has not started. If one waits, other
/// fibers start later ones.
///
/// Once the kernel is inlined here, the optimiser compares its first steps with `opening` only once.
///
/// # Safety
///
/// This must follow a [`switch_to`], and the executor must [`leave`] afterwards.
#[inline(always)]
pub(crate) unsafe fn run_threads(progress: &Progress, opening: &Opening, threads: u32, kernel: impl Fn()) {
    let mut index = thread().index;
    while index < threads {
        THREAD.set(Thread { index, grid_steps: 0, opening });
        kernel();
        if thread().grid_steps < progress.laggard.get().0 {
            progress.laggard.set((thread().grid_steps, index));
        }
        index += 1;
        if progress.started.get() > index {
            index = skip_started(progress);
        }
    }
    // A cluster has claimed those of its other blocks too.
    progress.started.set(progress.started.get().max(threads));
}

#[cold]
#[inline(never)]
fn skip_started(progress: &Progress) -> u32 {
    progress.started.get()
}

/// As [`Executor::agree`].
#[inline(always)]
pub(super) fn agree(ours: &Collective) {
    #[cold]
    #[inline(never)]
    fn ask(ours: Collective) {
        executor().agree(&ours);
    }
    if ours.team != Level::Grid {
        return executor().agree(ours);
    }
    let Thread { grid_steps, opening, .. } = thread();
    // SAFETY: it is null, or `run_threads` is borrowing it.
    let first = unsafe { opening.as_ref() }.and_then(|opening| opening.get(grid_steps));
    if first.is_some_and(|first| is_same(first, ours)) {
        take_grid_step();
    } else {
        ask(*ours);
    }
}

/// `==` would call `memcmp`.
#[inline(always)]
pub fn have_same_operands(a: &Collective, b: &Collective) -> bool {
    a.operands.iter().zip(&b.operands).fold(0, |differences, (a, b)| differences | a ^ b) == 0
}

/// Without a branch, so that all of it can leave the loop over the threads.
#[inline(always)]
fn is_same(a: &Collective, b: &Collective) -> bool {
    have_same_operands(a, b)
        & (a.team == b.team)
        & (a.operation == b.operation)
        & (a.kind == b.kind)
        & ptr::eq(a.location, b.location)
}

#[inline]
pub(super) fn current() -> Running {
    assert!(is_running(), "a team was used outside its launch");
    // SAFETY: a thread runs only after `switch_to`.
    unsafe { RUNNING.get().assume_init() }
}

#[inline]
pub(super) fn executor<'a>() -> &'a dyn Executor {
    // SAFETY: `switch_to` requires that it is alive.
    unsafe { current().executor.as_ref() }
}
