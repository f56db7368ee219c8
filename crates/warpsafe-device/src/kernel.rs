//! What makes a function a kernel, and how one thread enters it.

#[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
use crate::executor;
use crate::export::Type;
use crate::layout::fingerprint;
use crate::{Block, Parameter, Unit, arch};
use core::mem::offset_of;

pub use crate::parameter::RawBuffer;
pub use crate::shape::Rectangle;
pub use crate::shared_box::Room;

/// A function that can be launched: it takes a [`Block`] or a [`Cluster`](crate::Cluster), then up to twelve [`Parameter`]s, and
/// returns nothing. `P` is the tuple of all those types.
///
/// A `move` closure qualifies too, if it captures only plain data.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel",
    note = "a kernel takes a `Block<N>`, then up to twelve parameters, and returns nothing",
    note = "a parameter cannot be `'static`, and a closure must be `move` and capture only plain data",
    note = "mark the function `#[kernel]` to see which part is at fault"
)]
pub trait Kernel<P: Signature>: Copy + Send + Sync + Sealed<P> + 'static {
    /// # Safety
    ///
    /// As [`Parameter::bind`].
    #[doc(hidden)]
    unsafe fn call(&self, raw: &P::Raw);

    /// As `call`, for each thread of a block that has not started.
    #[doc(hidden)]
    #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
    unsafe fn call_all(&self, raw: &P::Raw, progress: &executor::Progress, opening: &executor::Opening);
}

/// The parameter types of a kernel, as a tuple.
pub trait Signature {
    const BLOCK_THREADS: usize;
    const CLUSTER_BLOCKS: usize;
    const FINGERPRINT: u64;
    /// Each one's offset in `Raw`, and what it is in a C header.
    const PARAMETERS: &'static [(usize, Type)];
    type Raw: Copy + 'static;
}

mod seal {
    pub trait Sealed<P> {}
}
use seal::Sealed;

/// The first parameter of a kernel.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot start with `{Self}`",
    label = "expected `Block<N>`, where `N` is a multiple of 32 from 32 to 1024",
    note = "a block is made of whole warps of 32 threads, and holds at most 1024 threads",
    note = "for a larger or ragged range, launch more blocks and let `chunk` or `tile` cut the last one"
)]
pub trait WholeWarps {}

macro_rules! block_sizes {
    ($($warps:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl WholeWarps for Block<{ 32 * $warps }> {}
    )*};
}
block_sizes!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);

/// Calls `$each` once for every number of parameters, with a type name, a second type name and a
/// tuple index for each.
#[doc(hidden)]
#[macro_export]
macro_rules! __arities {
    ($each:ident) => {
        $crate::__arities!($each [] [P0 A0 0] [P1 A1 1] [P2 A2 2] [P3 A3 3] [P4 A4 4] [P5 A5 5] [P6 A6 6]
            [P7 A7 7] [P8 A8 8] [P9 A9 9] [P10 A10 10] [P11 A11 11]);
    };
    ($each:ident [$($done:tt)*] $([$($next:tt)*] $($rest:tt)*)?) => {
        $each!($($done)*);
        $crate::__arities!(@next $each [$($done)*] $([$($next)*] $($rest)*)?);
    };
    (@next $each:ident $done:tt) => {};
    (@next $each:ident [$($done:tt)*] [$($next:tt)*] $($rest:tt)*) => {
        $crate::__arities!($each [$($done)* $($next)*] $($rest)*);
    };
}

macro_rules! kernels {
    ($($P:ident $A:ident $index:tt)*) => {
        impl<U: Unit, $($P: Parameter),*> Signature for (U, $($P),*) {
            const BLOCK_THREADS: usize = {
                let threads = U::BLOCK_THREADS;
                assert!(threads.is_multiple_of(32) && 0 < threads && threads <= 1024, "a block has 32, 64, ... or 1024 threads");
                threads
            };
            const CLUSTER_BLOCKS: usize = U::BLOCKS;
            const FINGERPRINT: u64 =
                fingerprint::<Self::Raw>("", &[(U::BLOCK_THREADS | (U::BLOCKS - 1) << 16) as u64, $($P::FINGERPRINT, offset_of!(Self::Raw, $index) as u64),*]);
            const PARAMETERS: &'static [(usize, Type)] = &[$((offset_of!(Self::Raw, $index), $P::IN_C)),*];
            type Raw = ($($P::Raw,)*);
        }

        impl<F: Fn(U, $($P),*), U, $($P),*> Sealed<(U, $($P),*)> for F {}

        // The first `Fn` bound infers the parameters. The second keeps pointers from outliving the call.
        impl<F, U: Unit, $($P: Parameter),*> Kernel<(U, $($P),*)> for F
        where
            F: Copy + Send + Sync + 'static,
            F: Fn(U, $($P),*) + for<'a> Fn(U, $($P::During<'a>),*),
        {
            #[inline]
            #[allow(unused_variables, unused_unsafe, reason = "a kernel may have no parameters")]
            unsafe fn call(&self, raw: &($($P::Raw,)*)) {
                #[inline]
                #[allow(non_snake_case, clippy::too_many_arguments)]
                fn apply<B, $($A),*>(kernel: &impl Fn(B, $($A),*), block: B, $($P: $A),*) {
                    (*kernel)(block, $($P),*)
                }
                // SAFETY: passed on to the caller.
                unsafe { apply::<_, $($P::During<'_>),*>(self, U::current(), $($P::bind(&raw.$index)),*) }
            }

            #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
            #[inline(always)]
            #[allow(unused_variables, non_snake_case, reason = "a kernel may have no parameters")]
            unsafe fn call_all(&self, raw: &($($P::Raw,)*), progress: &executor::Progress, opening: &executor::Opening) {
                #[inline(always)]
                #[allow(clippy::too_many_arguments)]
                fn apply<B, $($A),*>(kernel: &impl Fn(B, $($A),*), block: B, $($P: $A),*) {
                    (*kernel)(block, $($P),*)
                }
                // SAFETY: passed on to the caller. Every thread would bind the same, and no parameter has a destructor.
                unsafe {
                    executor::begin(opening);
                    $(let $P = $P::bind(&raw.$index);)*
                    executor::run_threads(progress, opening, U::BLOCK_THREADS as u32, || {
                        apply::<_, $($P::During<'_>),*>(self, U::current(), $(core::ptr::read(&$P)),*)
                    });
                }
            }
        }
    };
}
__arities!(kernels);

/// The bytes of a launch: what the kernel captured, then its parameters.
#[repr(C)]
pub struct Arguments<K, P: Signature> {
    pub kernel: K,
    pub raw: P::Raw,
}

impl<K: Kernel<P>, P: Signature> Arguments<K, P> {
    pub const FINGERPRINT: u64 = fingerprint::<Self>("", &[P::FINGERPRINT]);

    /// Runs one thread of the kernel.
    ///
    /// # Safety
    ///
    /// `arguments` must point to a `Self` that a launch made, and each thread may call this once.
    pub unsafe fn enter(arguments: *const ()) {
        // SAFETY: passed on to the caller.
        unsafe {
            let arguments = &*arguments.cast::<Self>();
            arch::captures(&arguments.kernel).call(&arguments.raw);
        }
    }

    /// Runs the threads of a block that have not started, for the CPU executor.
    ///
    /// # Safety
    ///
    /// As [`enter`](Self::enter), and the rest must be the running block's.
    #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
    pub unsafe fn enter_all(
        arguments: *const (),
        progress: &executor::Progress,
        opening: &executor::Opening,
    ) {
        // SAFETY: passed on to the caller.
        unsafe {
            let Self { kernel, raw } = &*arguments.cast::<Self>();
            // The optimiser can tell that a copy stays the same.
            let raw = *raw;
            kernel.call_all(&raw, progress, opening);
        }
    }
}

/// Has the device build compile `K`. The compiler follows the caller's location back to the launch.
#[track_caller]
pub fn request<K: Kernel<P>, P: Signature>(_: &K) {
    #[cfg(warpsafe_gpu)]
    warpsafe_abi::marker::kernel(
        Arguments::<K, P>::enter as *const (),
        core::any::type_name::<K>().as_ptr(),
        core::any::type_name::<K>().len(),
        P::BLOCK_THREADS,
        size_of::<Arguments<K, P>>(),
        align_of::<Arguments<K, P>>(),
        Arguments::<K, P>::FINGERPRINT,
        P::CLUSTER_BLOCKS,
    );
}

/// An entry point's one parameter.
#[cfg(target_arch = "nvptx64")]
#[repr(C)]
pub struct Packed<Raw>(core::mem::MaybeUninit<Raw>);

/// The body of an entry point.
///
/// # Safety
///
/// As [`Arguments::enter`].
#[cfg(target_arch = "nvptx64")]
#[inline(always)]
pub unsafe fn start<const KEY: u64, K: Kernel<P>, P: Signature>(kernel: K, raw: &Packed<P::Raw>) {
    arch::marker::kernel::<KEY, K, P>();
    // SAFETY: passed on to the caller.
    unsafe { kernel.call(raw.0.assume_init_ref()) }
}

/// What `#[kernel(blocks_per_processor = ..)]` calls.
#[inline]
pub fn occupancy<const BLOCKS: u32>() {
    const { assert!(0 < BLOCKS && BLOCKS <= 32, "a processor holds from 1 to 32 blocks") };
    #[cfg(any(warpsafe_gpu, target_arch = "nvptx64"))]
    arch::marker::occupancy::<BLOCKS>();
}

/// What `#[kernel(fast_math)]` calls.
#[inline]
pub fn fast_math() {
    #[cfg(warpsafe_gpu)]
    warpsafe_abi::marker::fast_math();
}

/// What `#[kernel(in_order)]` calls.
#[inline]
pub fn in_order() {
    #[cfg(warpsafe_gpu)]
    warpsafe_abi::marker::in_order();
    arch::on_cpu!(arch::note_in_order(););
}

/// What `#[kernel(allow_local_memory)]` calls.
#[inline]
pub fn allow_local_memory() {
    #[cfg(warpsafe_gpu)]
    warpsafe_abi::marker::allow_local_memory();
}

/// What `#[kernel]` calls to put each error on the parameter at fault.
pub const fn expect_block<B: WholeWarps>() {}
pub const fn expect_parameter<P: Parameter>() {
    _ = P::FINGERPRINT;
}
