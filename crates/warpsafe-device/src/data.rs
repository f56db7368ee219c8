//! What may be stored in a GPU's memory.

use crate::export::{Kind, Type};
use crate::layout::{fingerprint, mix};
use core::marker::PhantomData;
use core::mem::offset_of;
use core::num::{NonZero, Saturating, Wrapping};
#[cfg(feature = "half")]
use half::{bf16, f16};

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
    /// What it is in a C header.
    #[doc(hidden)]
    const LAYOUT_IN_C: Type =
        Type::of::<Self>("this one, whose `DeviceCopy` is not derived", &[], Kind::Opaque);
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
    ($([$($T:ident)*] $Type:ty as $name:expr, $kind:expr;)*) => {$(
        // SAFETY: it holds only its parameters and scalars, each aligned.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($T: DeviceCopy),*> DeviceCopy for $Type {
            const FINGERPRINT: u64 = fingerprint::<Self>(stringify!($Type), &[$($T::FINGERPRINT),*]);
            const LAYOUT_IN_C: Type = Type::of::<Self>($name, &[$($T::LAYOUT_IN_C),*], $kind);
        }
    )*};
    ($([$($T:ident)*] $Type:ty;)*) => { plain!($([$($T)*] $Type as stringify!($Type), Kind::Opaque;)*); };
    ($(($($T:ident $index:tt)*))*) => {
        plain!($([$($T)*] ($($T,)*) as "Tuple", Kind::Struct(&[$((stringify!($index), offset_of!(Self, $index), $T::LAYOUT_IN_C)),*]);)*);
    };
}
plain! {
    [] bool as "bool", Kind::Number; [] char as "char", Kind::Number; [] () as "Unit", Kind::Opaque;
}
plain! {
    [] core::cmp::Ordering;
    [T] Option<T>; [T E] Result<T, E>; [T] Wrapping<T>; [T] Saturating<T>;
}
plain!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));

macro_rules! numbers {
    (integers $($Type:ty)*) => {
        numbers!($($Type)*);
        plain!($([] NonZero<$Type>;)*);
    };
    ($($Type:ty)*) => {$(
        plain!([] $Type as stringify!($Type), Kind::Number;);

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
numbers!(f16 bf16);

// SAFETY: it holds nothing.
#[diagnostic::do_not_recommend]
unsafe impl<T: Send + Sync + 'static> DeviceCopy for PhantomData<T> {
    const LAYOUT_IN_C: Type = <()>::LAYOUT_IN_C;
}

// SAFETY: it holds only its elements.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {
    const FINGERPRINT: u64 = mix(T::FINGERPRINT, N as u64);
    const LAYOUT_IN_C: Type = Type::of::<Self>("Array", &[T::LAYOUT_IN_C], Kind::Array(N));
}

// SAFETY: an array adds no padding.
#[diagnostic::do_not_recommend]
unsafe impl<T: Bits, const N: usize> Bits for [T; N] {
    type Align = T::Align;
}
