//! The markers as inline PTX. `warpsafe_abi::marker` says what each does.
//!
//! This back end may copy any of them into both arms of a branch that threads take differently. So the
//! barriers are those that can be reached at different instructions, and a team agrees on a box's address.

use crate::Team;
use crate::arch::gpu::grid_barrier::grid_barrier;
use crate::arch::gpu::report::report;
use crate::arch::{Level, Operation, Shuffle, Size};
use crate::kernel::{Arguments, Kernel, Signature};
use core::arch::asm;
use core::hint::assert_unchecked;
use core::mem::MaybeUninit;
use core::panic::Location;
use core::ptr::with_exposed_provenance_mut;
use warpsafe_abi::report::Control;
use warpsafe_abi::{Approximation, WARP_THREADS, note};

/// The note that starts an entry point. Until the build has read it, the kernel cannot run.
#[inline(always)]
pub fn kernel<const KEY: u64, K: Kernel<P>, P: Signature>() {
    // SAFETY: it ends the launch, if it is still there.
    unsafe {
        asm!(
            concat!("trap; ", note!("kernel {} {} {} {}")),
            const KEY,
            const Arguments::<K, P>::FINGERPRINT,
            const P::BLOCK_THREADS,
            const size_of::<Arguments<K, P>>(),
        )
    }
}

macro_rules! registers {
    ($($name:ident $register:literal, $most:expr;)*) => {$(
        #[inline(always)]
        pub fn $name() -> u32 {
            let value = result!(reg32, concat!("mov.u32 {0}, ", $register, ";"), options(pure, nomem));
            // SAFETY: these are CUDA's limits.
            unsafe { assert_unchecked(value <= $most) };
            value
        }
    )*};
}
registers! {
    thread "%tid.x", 1023;
    block "%ctaid.x", i32::MAX as u32;
    blocks "%nctaid.x", i32::MAX as u32;
    block_threads "%ntid.x", 1024;
}

#[inline(always)]
pub fn warp() -> u32 {
    thread() / WARP_THREADS as u32
}

/// This back end has neither warpgroups nor clusters.
pub use {block as cluster, warp as group};

#[inline(always)]
pub fn cluster_blocks() -> u32 {
    1
}

/// The back end finds for itself that most are global.
#[inline(always)]
pub fn global_pointer(address: u64) -> *mut u8 {
    with_exposed_provenance_mut(address as usize)
}

/// libNVVM sees that a pointer is shared if it comes from a shared variable.
#[cfg(target_feature = "compute_75")]
#[inline(always)]
pub fn shared_pointer(address: u32) -> *mut u8 {
    unsafe extern "C" {
        #[nvvm_internal::addrspace(3)]
        static mut warpsafe_shared: [u8; 0];
    }
    let start: u32 = result!(reg32, concat!("mov.u32 {0}, 0; ", note!("start")), options(pure, nomem));
    (&raw mut warpsafe_shared).cast::<u8>().wrapping_add(address.wrapping_sub(start) as usize)
}

#[cfg(not(target_feature = "compute_75"))]
#[inline(always)]
pub fn shared_pointer(address: u32) -> *mut u8 {
    result!(reg64, "cvta.shared.u64 {0}, {1};", in(reg64) u64::from(address), options(pure, nomem))
}

#[inline(always)]
pub fn allocate<Owner: Team, S: Size>() -> u32 {
    const fn stride<S: Size>() -> usize {
        S::BYTES.next_multiple_of(16)
    }
    let mine: u32 = result!(
        reg32,
        concat!("mov.u32 {0}, 0; ", note!("box {1} {2} {3}")),
        const stride::<S>(),
        const S::ALIGN,
        const matches!(Owner::LEVEL, Level::Warp) as u32
    );
    // SAFETY: the build has proved that the whole team is here. Its barrier also ends the uses of
    // the box that a loop made here last.
    let first = unsafe {
        if matches!(Owner::LEVEL, Level::Warp) {
            barrier(Level::Warp);
            let first = shuffle(Shuffle::Lane, MaybeUninit::new(mine), 0).assume_init();
            first.wrapping_add(warp().wrapping_mul(stride::<S>() as u32))
        } else {
            from_first_thread(mine)
        }
    };
    // SAFETY: each copy of the note is aligned so.
    unsafe { assert_unchecked(first.is_multiple_of(16)) };
    first
}

/// # Safety
///
/// The whole block must call this.
#[inline(always)]
unsafe fn from_first_thread(value: u32) -> u32 {
    let word =
        shared_pointer(result!(reg32, concat!("mov.u32 {0}, 0; ", note!("word")), options(pure, nomem)));
    // SAFETY: the barriers part the write from the reads, and those from the next write.
    unsafe {
        barrier(Level::Block);
        if thread() == 0 {
            word.cast::<u32>().write(value);
        }
        barrier(Level::Block);
        word.cast::<u32>().read()
    }
}

#[inline(always)]
pub fn dynamic<T>(offset: u32) -> u32 {
    let start: u32 = result!(
        reg32,
        concat!("mov.u32 {0}, 0; ", note!("dynamic {1}")),
        const align_of::<T>(),
        options(pure, nomem)
    );
    start.wrapping_add(offset)
}

#[inline(always)]
pub fn open(_site: u32, _: Operation, _shared: bool, _address: u64) {
    // SAFETY: the build has proved that the whole block is here.
    unsafe { barrier(Level::Block) }
}

/// # Safety
///
/// All of `team` must call this.
#[inline(always)]
pub unsafe fn barrier(team: Level) {
    // SAFETY: passed on to the caller.
    unsafe {
        match team {
            Level::Grid => {
                asm!(concat!("{{}} ", note!("cooperative")));
                grid_barrier();
            }
            // `cuda_std` has barrier 0, and does not check who reaches it.
            Level::Block => asm!("barrier.sync 15;"),
            Level::Warp => asm!("bar.warp.sync -1;"),
            Level::Cluster | Level::Group => asm!("trap;"),
            Level::Thread => {}
        }
    }
}

/// # Safety
///
/// The whole warp must call this.
#[inline(always)]
pub unsafe fn shuffle(mode: Shuffle, word: MaybeUninit<u32>, by: u32) -> MaybeUninit<u32> {
    macro_rules! shuffle {
        ($mode:literal, $last:literal) => {
            result!(
                reg32,
                concat!("shfl.sync.", $mode, ".b32 {0}, {1}, {2}, ", $last, ", -1;"),
                in(reg32) word,
                in(reg32) by
            )
        };
    }
    match mode {
        Shuffle::Lane => shuffle!("idx", 31),
        Shuffle::Up => shuffle!("up", 0),
        Shuffle::Down => shuffle!("down", 31),
        Shuffle::Xor => shuffle!("bfly", 31),
    }
}

/// # Safety
///
/// The whole warp must call this.
#[inline(always)]
pub unsafe fn ballot(vote: bool) -> u32 {
    result!(
        reg32,
        "{{ .reg .pred p; setp.ne.u32 p, {1}, 0; vote.sync.ballot.b32 {0}, p, -1; }}",
        in(reg32) u32::from(vote)
    )
}

/// # Safety
///
/// `pointer` must be valid, and all access to it must be atomic.
#[inline(always)]
pub unsafe fn add_f32(pointer: *mut f32, value: f32) -> f32 {
    f32::from_bits(
        result!(reg32, "atom.add.f32 {0}, [{1}], {2};", in(reg64) pointer, in(reg32) value.to_bits()),
    )
}

/// # Safety
///
/// As [`add_f32`].
#[inline(always)]
pub unsafe fn add_f64(pointer: *mut f64, value: f64) -> f64 {
    f64::from_bits(
        result!(reg64, "atom.add.f64 {0}, [{1}], {2};", in(reg64) pointer, in(reg64) value.to_bits()),
    )
}

#[inline(always)]
pub fn approximate(function: Approximation, x: f32) -> f32 {
    macro_rules! choose {
        ($($Variant:ident $instruction:literal)*) => {
            match function {$(
                Approximation::$Variant => {
                    result!(reg32, concat!($instruction, " {0}, {1};"), in(reg32) x.to_bits(), options(pure, nomem))
                }
            )*}
        };
    }
    f32::from_bits(warpsafe_abi::approximations!(choose))
}

#[inline(always)]
pub fn occupancy<const BLOCKS: u32>() {
    // SAFETY: it does nothing.
    unsafe { asm!(concat!("{{}} ", note!("blocks {}")), const BLOCKS, options(nomem)) }
}

#[inline(always)]
pub fn control() -> *const Control {
    global_pointer(result!(
        reg64,
        concat!("cvta.global.u64 {0}, 0; ", note!("control")),
        options(pure, nomem)
    ))
    .cast()
}

/// Nothing says whether other threads wait for this one, so it traps unless all fail together.
#[inline(always)]
#[allow(clippy::too_many_arguments, reason = "they are the marker's")]
pub fn fail(
    team: Level,
    message: *const u8,
    len: usize,
    location: *const Location<'static>,
    count: u32,
    a: u64,
    b: u64,
    c: u64,
    d: u64,
) -> ! {
    // SAFETY: the only caller passes a string and a location.
    unsafe { report((team != Level::Grid).into(), message, len, location, count, a, b, c, d) }
}

#[inline(always)]
pub fn end(trap: bool) -> ! {
    // SAFETY: neither comes back.
    unsafe { if trap { asm!("trap;", options(noreturn)) } else { asm!("exit;", options(noreturn)) } }
}

// The rest only tell warpsafe's compiler something.

#[inline(always)]
#[allow(clippy::too_many_arguments, reason = "they are the marker's")]
pub fn agree(_: Level, _: Operation, _: u64, _: u64, _: u64, _: u64, _: u64, _: u64) {}

#[inline(always)]
pub fn raw(_address: u64) {}

#[inline(always)]
pub fn unroll(_count: u32) {}

#[inline(always)]
pub fn prefetch(_address: u64) {}

#[inline(always)]
pub fn settle(word: u32) -> u32 {
    word
}

#[inline(always)]
pub fn buffer(address: u64, _is_writable: bool) -> u64 {
    address
}

pub use core::convert::{identity as block_scope, identity as captures, identity as constant};

/// Pairs of halves take the long way, which gives the same bits.
#[cfg(feature = "half")]
#[inline(always)]
pub fn fused_f16(_: u32, _: u32, _: u32) -> Option<u32> {
    None
}

#[cfg(feature = "half")]
pub use fused_f16 as fused_bf16;
