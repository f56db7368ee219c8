//! What may be stored in a GPU's memory.

use crate::layout::{fingerprint, mix};
use core::marker::PhantomData;
use core::num::{NonZero, Saturating, Wrapping};

/// Plain data, which may live in buffers, arguments and shared memory. Derive it.
///
/// # Safety
///
/// The type must hold no pointer, reference or handle, must be fit to share between threads, and
/// must have no under-aligned field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in global or shared memory",
    label = "not plain data",
    note = "a pointer means nothing outside the thread that holds it: store an index",
    note = "for a type of your own, add `#[derive(Clone, Copy, DeviceCopy)]`"
)]
pub unsafe trait DeviceCopy: Copy + 'static {
    /// A hash of the definition, by which a launch sees that host and device disagree on it.
    #[doc(hidden)]
    const FINGERPRINT: u64 = fingerprint::<Self>("", &[]);
}

/// Data with no padding and no invalid values, so that it can be zeroed, cast and written word by
/// word. Derive it.
///
/// # Safety
///
/// Every byte must belong to a field, every bit pattern must be valid, and `Align` must be right.
#[diagnostic::on_unimplemented(
    message = "`{Self}` may have padding or invalid bit patterns",
    label = "cannot be cast, zeroed or written word by word",
    note = "`bool`, `char`, enums and tuples never qualify: use an integer",
    note = "for a `#[repr(C)]` struct without padding, add `#[derive(Bits)]`"
)]
pub unsafe trait Bits: DeviceCopy {
    /// The alignment, as an [`Align`], so that `cargo check` sees it.
    type Align;
}

/// An alignment in bytes, as a type.
pub struct Align<const BYTES: usize>;

/// This alignment is no less than `A`.
#[diagnostic::on_unimplemented(
    message = "this memory is `{Self}`, but the cast needs `{A}`",
    label = "a wider access would be misaligned",
    note = "declare the memory with the wider type, or use `try_cast`, which tests the address once"
)]
pub trait AtLeast<A> {}

macro_rules! alignments {
    () => {};
    ($bytes:literal $($less:literal)*) => {
        #[diagnostic::do_not_recommend]
        impl AtLeast<Align<$bytes>> for Align<$bytes> {}
        $(#[diagnostic::do_not_recommend] impl AtLeast<Align<$less>> for Align<$bytes> {})*
        alignments!($($less)*);
    };
}
alignments!(256 128 64 32 16 8 4 2 1);

macro_rules! plain {
    ($([$($T:ident)*] $Type:ty;)*) => {$(
        // SAFETY: it holds only its parameters and scalars, each aligned.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($T: DeviceCopy),*> DeviceCopy for $Type {
            const FINGERPRINT: u64 = fingerprint::<Self>(stringify!($Type), &[$($T::FINGERPRINT),*]);
        }
    )*};
}
plain! {
    [] bool; [] char; [] (); [] core::cmp::Ordering;
    [T] Option<T>; [T E] Result<T, E>; [T] Wrapping<T>; [T] Saturating<T>;
    [A] (A,); [A B] (A, B); [A B C] (A, B, C); [A B C D] (A, B, C, D);
    [A B C D E] (A, B, C, D, E); [A B C D E F] (A, B, C, D, E, F);
}

macro_rules! numbers {
    (integers $($Type:ty)*) => {
        numbers!($($Type)*);
        plain!($([] NonZero<$Type>;)*);
    };
    ($($Type:ty)*) => {$(
        plain!([] $Type;);

        // SAFETY: every bit pattern is a number.
        #[diagnostic::do_not_recommend]
        unsafe impl Bits for $Type {
            type Align = Align<{ align_of::<$Type>() }>;
        }
    )*};
}
numbers!(integers u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
numbers!(f32 f64);
#[cfg(feature = "half")]
numbers!(half::f16 half::bf16);

// SAFETY: it holds nothing.
#[diagnostic::do_not_recommend]
unsafe impl<T: Send + Sync + 'static> DeviceCopy for PhantomData<T> {}

// SAFETY: it holds only its elements.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {
    const FINGERPRINT: u64 = mix(T::FINGERPRINT, N as u64);
}

// SAFETY: an array adds no padding.
#[diagnostic::do_not_recommend]
unsafe impl<T: Bits, const N: usize> Bits for [T; N] {
    type Align = T::Align;
}
