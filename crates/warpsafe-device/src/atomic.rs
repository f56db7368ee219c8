//! Elements that any thread may update.

use crate::arch::words::{AtomicI32, AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use crate::arch::words::{AtomicIsize, AtomicUsize};
use crate::arch::{self, Touch};
use crate::sealed::Sealed;
use crate::{Bits, Grid, Team};
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::{MaybeUninit, transmute_copy};
use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

/// An element that any thread of team `S` may update: for scatter, counters and flags.
///
/// `S` is the operations' scope. Methods without an `order` are relaxed; wrap them in
/// [`ordered`](Self::ordered) for more. Those that change the element return its old value.
#[repr(transparent)]
pub struct Atomic<T, S = Grid>(UnsafeCell<T>, PhantomData<S>);

/// Orders the calling thread's accesses for the whole device, as `__threadfence` does.
#[inline]
pub fn fence(order: Ordering) {
    match order {
        Relaxed => {}
        SeqCst => arch::words::fence(SeqCst),
        _ => arch::words::fence(AcqRel),
    }
    arch::on_cpu!(if order != Relaxed {
        arch::note_fence();
    });
}

#[inline]
fn fence_unless(order: Ordering, needless: Ordering) {
    if order != needless {
        fence(order);
    }
}

/// Runs `$body` with `$Word` as the widest atomic that `$T`'s alignment allows.
macro_rules! by_words {
    ($T:ty, $Word:ident => $body:expr) => {
        by_words!(@ $T, $Word, $body, 1 AtomicU8, 2 AtomicU16, 4 AtomicU32, _ AtomicU64)
    };
    (@ $T:ty, $Word:ident, $body:expr, $($align:tt $Atomic:ident),*) => {
        match const { align_of::<$T>() } {
            $($align => {
                type $Word = $Atomic;
                $body
            })*
        }
    };
}

impl<T: Bits, S: Team> Atomic<T, S> {
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    fn with<R>(&self, touch: Touch, operation: impl FnOnce(*mut T) -> R) -> R {
        arch::atomically(self.0.get(), S::LEVEL, touch, operation)
    }

    /// Stores `value`. If two threads set one element, one of them wins each word of it.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn set(&self, value: T) {
        let from = &raw const value;
        self.with(Touch::Set, |to| {
            by_words!(T, Word => for i in 0..size_of::<T>() / size_of::<Word>() {
                // SAFETY: `Bits` has no padding and takes any mixture of words.
                unsafe { (*to.cast::<Word>().add(i)).store(from.cast::<Word>().add(i).read().into_inner(), Relaxed) }
            })
        });
    }

    /// Loads the element, word by word.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn get(&self) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        let to = value.as_mut_ptr();
        // SAFETY: the words cover the value, and `Bits` takes any mixture of them.
        unsafe {
            self.with(Touch::Get, |from| {
                by_words!(T, Word => for i in 0..size_of::<T>() / size_of::<Word>() {
                    to.cast::<Word>().add(i).write(Word::new((*from.cast::<Word>().add(i)).load(Relaxed)))
                })
            });
            value.assume_init()
        }
    }
}

impl<T: Word, S: Team> Atomic<T, S> {
    /// Runs one relaxed `operation` with the given order, as in
    /// `counter.ordered(AcqRel, |counter| counter.add(1))`.
    #[inline]
    pub fn ordered<R>(&self, order: Ordering, operation: impl FnOnce(&Self) -> R) -> R {
        fence_unless(order, Acquire);
        let result = operation(self);
        fence_unless(order, Release);
        result
    }

    /// Loads the element.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn load(&self, order: Ordering) -> T {
        fence_unless(order, Acquire);
        let value = self.get();
        fence_unless(order, Release);
        value
    }

    /// Stores `value`.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn store(&self, value: T, order: Ordering) {
        fence_unless(order, Acquire);
        self.set(value);
        fence_unless(order, Release);
    }

    /// Adds `value`; integers wrap. A GPU takes subnormal `f32` in global memory as zero.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn add(&self, value: T) -> T {
        // SAFETY: all access to the element is atomic.
        self.with(Touch::Update, |pointer| unsafe { T::add(pointer, value) })
    }

    /// Replaces the element with `value`.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn swap(&self, value: T) -> T {
        // SAFETY: all access to the element is atomic.
        self.with(Touch::Update, |pointer| unsafe { T::swap(pointer, value) })
    }

    /// Replaces the element with `new` if it has the bits of `current`.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        // SAFETY: all access to the element is atomic.
        self.with(Touch::Compare, |pointer| unsafe { T::compare_exchange(pointer, current, new) })
    }

    /// Replaces the element with `change(element)`, trying again if another thread comes between.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn update(&self, mut change: impl FnMut(T) -> T) -> T {
        let mut seen = self.get();
        loop {
            match self.compare_exchange(seen, change(seen)) {
                Ok(old) => return old,
                Err(newer) => seen = newer,
            }
        }
    }
}

/// A number of 32 or 64 bits, which the hardware can update in one step.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomic arithmetic",
    note = "use an integer or a float of 32 or 64 bits"
)]
#[allow(clippy::missing_safety_doc, reason = "the methods are hidden")]
pub trait Word: Bits + Sealed {
    #[doc(hidden)]
    unsafe fn add(pointer: *mut Self, value: Self) -> Self;
    #[doc(hidden)]
    unsafe fn swap(pointer: *mut Self, value: Self) -> Self;
    #[doc(hidden)]
    unsafe fn compare_exchange(pointer: *mut Self, current: Self, new: Self) -> Result<Self, Self>;
}

impl Sealed for usize {}
impl Sealed for isize {}

macro_rules! words {
    ($($Type:ty, $Bits:ty, $Atomic:ty, $add:expr;)*) => {$(
        impl Word for $Type {
            #[inline]
            unsafe fn add(pointer: *mut Self, value: Self) -> Self {
                // SAFETY: the caller's pointer is valid for atomic access.
                unsafe { $add(pointer, value) }
            }

            #[inline]
            unsafe fn swap(pointer: *mut Self, value: Self) -> Self {
                // SAFETY: as above, and the two types have one size and no invalid values.
                unsafe { transmute_copy(&<$Atomic>::from_ptr(pointer.cast()).swap(transmute_copy(&value), Relaxed)) }
            }

            #[inline]
            unsafe fn compare_exchange(pointer: *mut Self, current: Self, new: Self) -> Result<Self, Self> {
                let bits = |value: Self| <$Bits>::from_ne_bytes(value.to_ne_bytes());
                let value = |bits: $Bits| Self::from_ne_bytes(bits.to_ne_bytes());
                // SAFETY: the caller's pointer is valid for atomic access.
                let word = unsafe { <$Atomic>::from_ptr(pointer.cast()) };
                word.compare_exchange(bits(current), bits(new), Relaxed, Relaxed).map(value).map_err(value)
            }
        }
    )*};
}
words! {
    f32, u32, AtomicU32, arch::add_f32;
    f64, u64, AtomicU64, arch::add_f64;
}

macro_rules! integers {
    (@each [$($Type:ident $Atomic:ident),*] $methods:tt) => {$(
        words!($Type, $Type, $Atomic, |pointer, value| $Atomic::from_ptr(pointer).fetch_add(value, Relaxed););
        integers!(@impl $Type $Atomic $methods);
    )*};
    (@impl $Type:ident $Atomic:ident [$($method:ident)*]) => {
        impl Integer for $Type {$(
            #[inline]
            unsafe fn $method(pointer: *mut Self, value: Self) -> Self {
                // SAFETY: the caller's pointer is valid for atomic access.
                unsafe { $Atomic::from_ptr(pointer).$method(value, Relaxed) }
            }
        )*}
    };
    ($types:tt $($(#[$doc:meta])* $name:ident = $method:ident;)*) => {
        /// An integer of 32 or 64 bits.
        #[diagnostic::on_unimplemented(
            message = "`{Self}` lacks this atomic operation",
            note = "use an integer of 32 or 64 bits, or write the operation with `update`"
        )]
        #[allow(clippy::missing_safety_doc, reason = "the methods are hidden")]
        pub trait Integer: Word {
            $(#[doc(hidden)] unsafe fn $method(pointer: *mut Self, value: Self) -> Self;)*
        }

        impl<T: Integer, S: Team> Atomic<T, S> {$(
            $(#[$doc])*
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            pub fn $name(&self, value: T) -> T {
                // SAFETY: all access to the element is atomic.
                self.with(Touch::Update, |pointer| unsafe { T::$method(pointer, value) })
            }
        )*}

        integers!(@each $types [$($method)*]);
    };
}
integers! {
    [u32 AtomicU32, i32 AtomicI32, u64 AtomicU64, i64 AtomicI64, usize AtomicUsize, isize AtomicIsize]
    /// Subtracts `value`, wrapping.
    sub = fetch_sub;
    /// Keeps the smaller of the element and `value`.
    min = fetch_min;
    /// Keeps the larger of the element and `value`.
    max = fetch_max;
    /// Bitwise and.
    and = fetch_and;
    /// Bitwise or.
    or = fetch_or;
    /// Bitwise xor.
    xor = fetch_xor;
}
