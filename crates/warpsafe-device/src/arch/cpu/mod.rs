//! The primitives as calls to the executor, which runs each GPU thread as a fiber.

pub mod executor;
pub mod tensor;
pub mod watch;

use super::{Address, Collective, Level, Operation, Shuffle, Size, Touch};
use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::panic::Location;
use core::ptr;
pub use core::sync::atomic as words;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
pub use executor::Lease;
use executor::{agree, current, executor};
use warpsafe_abi::{Approximation, GROUP_THREADS, WARP_THREADS};
use watch::OWNER_SHIFT;
pub use watch::{Site, atomically, note_fence, note_in_order, site};

/// A CPU looks ahead by itself.
pub const READS_AHEAD: bool = false;

#[derive(Clone, Copy)]
pub struct HostAddress<const SHARED: bool> {
    pointer: *mut u8,
    /// What the checker knows it by, and for shared memory the serial number of the block that allocated it.
    tag: u64,
}
pub type GlobalAddress = HostAddress<false>;
pub type SharedAddress = HostAddress<true>;

impl<const SHARED: bool> Address for HostAddress<SHARED> {
    const SHARED: bool = SHARED;

    /// A `thread_local!` can carry a box or a leaked view to a later block.
    #[inline]
    fn check_owner(self) {
        if SHARED && (self.tag ^ current().serial << OWNER_SHIFT) >> OWNER_SHIFT != 0 {
            stop(Level::Thread, "this shared memory belongs to another block", []);
        }
    }

    #[inline]
    fn bits(self) -> u64 {
        self.pointer.addr() as u64
    }

    #[inline]
    fn offset(self, bytes: usize) -> Self {
        Self { pointer: self.pointer.wrapping_add(bytes), ..self }
    }

    #[inline]
    fn pointer(self) -> *mut u8 {
        self.pointer
    }

    #[inline(always)]
    fn note<T>(self, pointer: *const T, touch: Touch, is_raw: bool, site: Site) {
        self.tell(pointer, touch, is_raw, site);
    }
}

#[inline]
pub fn unroll(_count: u32) {}

#[inline]
pub fn prefetch(_address: u64) {}

#[inline]
pub fn settle(word: u32) -> u32 {
    word
}

#[inline]
pub fn buffer(bits: u64, _is_writable: bool) -> GlobalAddress {
    HostAddress { pointer: ptr::with_exposed_provenance_mut(bits as usize), tag: 0 }
}

#[inline]
pub fn thread() -> usize {
    current();
    executor::thread().index as usize
}

#[inline]
pub fn warp() -> usize {
    thread() / WARP_THREADS
}

#[inline]
pub fn group() -> usize {
    thread() / GROUP_THREADS
}

#[inline]
pub fn cluster() -> usize {
    block() / cluster_blocks()
}

#[inline]
pub fn cluster_blocks() -> usize {
    current().cluster_blocks as usize
}

#[inline]
pub fn block() -> usize {
    current().block as usize
}

#[inline]
pub fn blocks() -> usize {
    current().blocks as usize
}

#[inline]
pub fn block_threads() -> usize {
    current().block_threads as usize
}

/// A leaked box gives views that a `thread_local!` can carry to another thread, which would then
/// hold two. So shared memory is divided only once every thread has shown its own view.
#[inline(always)]
pub fn divide(collective: &Collective, shared: bool) {
    match (collective.team, shared) {
        (Level::Thread, _) => {}
        (_, true) => executor().meet(collective),
        (_, false) => agree(collective),
    }
}

#[inline]
pub fn open(collective: &Collective, _shared: bool) {
    divide(collective, false);
}

#[inline]
#[track_caller]
pub fn finish_opening(team: Level) {
    if team != Level::Thread {
        executor().meet(&Collective::of::<()>(team, Operation::Barrier));
    }
}

/// # Safety
///
/// All of `team` must call this.
#[inline]
#[track_caller]
pub unsafe fn barrier(team: Level) {
    finish_opening(team);
}

#[allow(clippy::extra_unused_type_parameters, reason = "a GPU needs the team as a constant")]
#[inline(always)]
pub fn allocate<Owner, S: Size>(collective: &Collective) -> (SharedAddress, Lease) {
    lease(collective, S::BYTES, S::ALIGN)
}

#[inline(always)]
fn lease(collective: &Collective, bytes: usize, align: usize) -> (SharedAddress, Lease) {
    let layout = Layout::from_size_align(bytes, align).expect("the layout of a type");
    let (pointer, lease) = executor().allocate(collective, layout);
    (HostAddress { pointer, tag: current().serial << OWNER_SHIFT }, lease)
}

#[inline]
pub fn dynamic<T>(collective: &Collective, _offset: u32, len: usize) -> (SharedAddress, Lease) {
    lease(collective, len.wrapping_mul(size_of::<T>()), align_of::<T>())
}

pub fn shuffle(collective: &Collective, mode: Shuffle, word: MaybeUninit<u32>, by: u32) -> MaybeUninit<u32> {
    let (lane, by) = (thread() % WARP_THREADS, by as usize % WARP_THREADS);
    let source = match mode {
        Shuffle::Lane => by,
        Shuffle::Up => lane.wrapping_sub(by),
        Shuffle::Down => lane + by,
        Shuffle::Xor => lane ^ by,
    };
    *executor().exchange(collective, word).get(source).unwrap_or(&word)
}

pub fn ballot(collective: &Collective, vote: bool) -> u32 {
    let votes = executor().exchange(collective, MaybeUninit::new(vote.into()));
    // SAFETY: the exchange returned, so every lane made this same call.
    votes.iter().rfold(0, |bits, vote| bits << 1 | unsafe { vote.assume_init() })
}

#[inline]
pub fn captures<F>(closure: &F) -> &F {
    closure
}

#[inline]
pub fn raw_access(_address: u64) {}

macro_rules! float_additions {
    ($($name:ident: $float:ty, $Atomic:ty;)*) => {$(
        /// # Safety
        ///
        /// `pointer` must be valid, and all access to it must be atomic.
        #[inline]
        pub unsafe fn $name(pointer: *mut $float, value: $float) -> $float {
            // SAFETY: passed on to the caller.
            let word = unsafe { <$Atomic>::from_ptr(pointer.cast()) };
            <$float>::from_bits(word.update(Relaxed, Relaxed, |old| (<$float>::from_bits(old) + value).to_bits()))
        }
    )*};
}
float_additions! {
    add_f32: f32, AtomicU32;
    add_f64: f64, AtomicU64;
}

#[inline]
pub fn approximate(function: Approximation, x: f32) -> f32 {
    match function {
        Approximation::Exp2 => x.exp2(),
        Approximation::Log2 => x.log2(),
        Approximation::Sin => x.sin(),
        Approximation::Cos => x.cos(),
        Approximation::Tanh => x.tanh(),
        Approximation::Recip => x.recip(),
        Approximation::Sqrt => x.sqrt(),
        Approximation::Rsqrt => x.sqrt().recip(),
    }
}

/// A CPU has no such instruction.
#[cfg(feature = "half")]
#[inline]
pub fn fused_f16(_: u32, _: u32, _: u32) -> Option<u32> {
    None
}

#[cfg(feature = "half")]
pub use fused_f16 as fused_bf16;

#[cold]
#[track_caller]
pub fn stop<const N: usize>(_team: Level, message: &'static str, numbers: [u64; N]) -> ! {
    executor().fail(warpsafe_abi::report::fill_in(message, &numbers), Location::caller())
}

/// Expands to the code for the machine that this build is for.
#[doc(hidden)]
#[macro_export]
macro_rules! __by_machine {
    (gpu $gpu:tt nvptx $nvptx:tt cpu { $($cpu:tt)* }) => { $($cpu)* };
}
