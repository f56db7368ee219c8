//! The primitives as markers, which the compiler checks and turns into instructions. Under
//! another back end, `nvptx` defines the markers itself.

mod grid_barrier;
#[cfg(not(target_arch = "nvptx64"))]
mod marked;
#[cfg(target_arch = "nvptx64")]
mod nvptx;
mod report;
#[cfg(not(target_arch = "nvptx64"))]
pub mod tensor;

use super::{Address, Collective, Level, Shuffle, Size};
use crate::Team;
use core::mem::MaybeUninit;
use core::panic::Location;

#[cfg(target_arch = "nvptx64")]
pub use nvptx::{marker, words};
#[cfg(not(target_arch = "nvptx64"))]
pub use {core::sync::atomic as words, marked::marker};

pub use marker::{add_f32, add_f64, approximate, barrier, prefetch, raw as raw_access, settle, unroll};

/// A thread stops at the first use of a load, so only the loads before that overlap.
pub const READS_AHEAD: bool = true;

/// Nothing: the compiler works out how long shared memory is in use.
pub struct Lease;

/// Addresses are integers, and become pointers only for one access. So an access knows its space
/// wherever the address has been.
macro_rules! addresses {
    ($($Name:ident($bits:ty), $shared:literal, $pointer:ident;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $Name($bits);

        impl Address for $Name {
            const SHARED: bool = $shared;

            #[inline]
            fn bits(self) -> u64 {
                self.0 as u64
            }

            #[inline]
            fn offset(self, bytes: usize) -> Self {
                Self(self.0.wrapping_add(bytes as $bits))
            }

            #[inline]
            fn pointer(self) -> *mut u8 {
                marker::$pointer(self.0)
            }
        }
    )*};
}
addresses! {
    GlobalAddress(u64), false, global_pointer;
    SharedAddress(u32), true, shared_pointer;
}

#[inline]
pub fn buffer(address: u64, is_writable: bool) -> GlobalAddress {
    GlobalAddress(marker::buffer(address, is_writable))
}

macro_rules! positions {
    ($($name:ident)*) => {$(
        #[inline]
        pub fn $name() -> usize {
            marker::$name() as usize
        }
    )*};
}
positions!(thread warp group block cluster blocks block_threads cluster_blocks);

#[inline]
fn agree(collective: &Collective) {
    let [a, b, c, d, e, f] = collective.operands;
    if !matches!(collective.team, Level::Thread) {
        marker::agree(collective.team, collective.operation, a, b, c, d, e, f);
    }
}

#[inline]
pub fn divide(collective: &Collective, _shared: bool) {
    agree(collective);
}

#[inline]
pub fn open(collective: &Collective, shared: bool) {
    agree(collective);
    if matches!(collective.team, Level::Block) {
        marker::open(0, collective.operation, shared, collective.operands[0]);
    }
}

/// A block has already waited in `open`, if it had to.
#[inline]
pub fn finish_opening(team: Level) {
    if !matches!(team, Level::Block | Level::Thread) {
        // SAFETY: `open` had the compiler prove that the whole team gets here.
        unsafe { marker::barrier(team) }
    }
}

#[inline]
pub fn allocate<Owner: Team, S: Size>(collective: &Collective) -> (SharedAddress, Lease) {
    agree(collective);
    (SharedAddress(marker::allocate::<Owner, S>()), Lease)
}

#[inline]
pub fn dynamic<T>(collective: &Collective, offset: u32, _len: usize) -> (SharedAddress, Lease) {
    agree(collective);
    (SharedAddress(marker::dynamic::<T>(offset)), Lease)
}

#[inline]
pub fn shuffle(collective: &Collective, mode: Shuffle, word: MaybeUninit<u32>, by: u32) -> MaybeUninit<u32> {
    agree(collective);
    // SAFETY: `agree` has the compiler prove that the whole warp gets here.
    unsafe { marker::shuffle(mode, word, by) }
}

#[inline]
pub fn ballot(collective: &Collective, vote: bool) -> u32 {
    agree(collective);
    // SAFETY: `agree` has the compiler prove that the whole warp gets here.
    unsafe { marker::ballot(vote) }
}

/// Has the compiler refuse to follow any pointer in `closure`.
#[inline]
pub fn captures<F>(closure: &F) -> &F {
    if const { size_of::<F>() == 0 } {
        closure
    } else {
        // SAFETY: the marker returns its argument.
        unsafe { &*marker::captures(core::ptr::from_ref(closure).cast::<u8>()).cast() }
    }
}

#[inline]
pub fn atomic_pointer(pointer: *mut u8, team: Level) -> *mut u8 {
    if matches!(team, Level::Grid | Level::Cluster) { pointer } else { marker::block_scope(pointer) }
}

#[cfg(feature = "half")]
pub use marker::{fused_bf16, fused_f16};

#[inline]
#[track_caller]
pub fn stop<const N: usize>(team: Level, message: &'static str, numbers: [u64; N]) -> ! {
    stop_at(team, message, Location::caller(), numbers)
}

#[inline]
fn stop_at<const N: usize>(team: Level, message: &str, at: &Location<'static>, numbers: [u64; N]) -> ! {
    let number = |i: usize| if i < N { numbers[i] } else { 0 };
    marker::fail(
        team,
        message.as_ptr(),
        message.len(),
        at,
        N as u32,
        number(0),
        number(1),
        number(2),
        number(3),
    )
}

/// Runs one atomic `operation` on `pointer`, among the threads of `team`.
#[inline(always)]
pub fn atomically<T, R>(
    pointer: *mut T,
    team: Level,
    _: super::Touch,
    operation: impl FnOnce(*mut T) -> R,
) -> R {
    operation(atomic_pointer(pointer.cast(), team).cast())
}
