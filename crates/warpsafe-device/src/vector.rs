//! Vector types with CUDA's sizes and alignments.

use crate::export::{Kind, Type};
use crate::layout::fingerprint;
use crate::sealed::Sealed;
use crate::{Bits, DeviceCopy};
use core::fmt::{self, Debug};
use core::ops::{Deref, DerefMut};

/// A number that vectors can hold.
pub trait Scalar: Bits + Sealed {
    /// A type with the alignment of two of these.
    #[doc(hidden)]
    type Two: Bits;
    /// A type with the alignment of four of these; CUDA stops at 16 bytes.
    #[doc(hidden)]
    type Four: Bits;
}

/// Not `u128`, whose alignment depends on the target.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Sixteen([u8; 16]);

// SAFETY: it is sixteen bytes.
#[diagnostic::do_not_recommend]
unsafe impl DeviceCopy for Sixteen {}
// SAFETY: it is sixteen bytes.
#[diagnostic::do_not_recommend]
unsafe impl Bits for Sixteen {
    type Align = crate::Align<16>;
}

macro_rules! scalars {
    ($($($Type:ty)*: $Two:ty, $Four:ty;)*) => {$($(
        impl Sealed for $Type {}

        impl Scalar for $Type {
            type Two = $Two;
            type Four = $Four;
        }
    )*)*};
}
scalars! {
    u8 i8: u16, u32;
    u16 i16: u32, u64;
    u32 i32 f32: u64, Sixteen;
    u64 i64 f64: Sixteen, Sixteen;
}

#[cfg(feature = "half")]
scalars!(half::f16 half::bf16: u32, u64;);

macro_rules! vectors {
    ($($(#[$doc:meta])* $Vec:ident, $len:literal, $Aligned:ty;)*) => {$(
        $(#[$doc])*
        ///
        /// It dereferences to an array.
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $Vec<T: Scalar> {
            align: [$Aligned; 0],
            elements: [T; $len],
        }

        impl<T: Scalar> $Vec<T> {
            /// A vector of these elements.
            #[inline]
            pub const fn new(elements: [T; $len]) -> Self {
                Self { align: [], elements }
            }

            /// A vector with `value` in every element.
            #[inline]
            pub const fn splat(value: T) -> Self {
                Self::new([value; $len])
            }

            /// The vector whose element `i` is `element(i)`.
            #[inline]
            pub fn from_fn(element: impl FnMut(usize) -> T) -> Self {
                Self::new(core::array::from_fn(element))
            }
        }

        // SAFETY: it holds only numbers.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Scalar> DeviceCopy for $Vec<T> {
            const FINGERPRINT: u64 = fingerprint::<Self>(stringify!($Vec), &[T::FINGERPRINT]);
            const LAYOUT_IN_C: Type =
                Type::of::<Self>(stringify!($Vec), &[T::LAYOUT_IN_C], Kind::Struct(&[("elements", 0, <[T; $len]>::LAYOUT_IN_C)]));
        }

        #[cfg(feature = "cust")]
        // SAFETY: as above.
        unsafe impl<T: Scalar> cust_core::DeviceCopy for $Vec<T> {}

        // SAFETY: the elements fill a multiple of the alignment.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Scalar> Bits for $Vec<T> {
            type Align = <$Aligned as Bits>::Align;
        }

        impl<T: Scalar> Deref for $Vec<T> {
            type Target = [T; $len];

            #[inline]
            fn deref(&self) -> &[T; $len] {
                &self.elements
            }
        }

        impl<T: Scalar> DerefMut for $Vec<T> {
            #[inline]
            fn deref_mut(&mut self) -> &mut [T; $len] {
                &mut self.elements
            }
        }

        impl<T: Scalar> From<[T; $len]> for $Vec<T> {
            #[inline]
            fn from(elements: [T; $len]) -> Self {
                Self::new(elements)
            }
        }

        impl<T: Scalar + Default> Default for $Vec<T> {
            #[inline]
            fn default() -> Self {
                Self::splat(T::default())
            }
        }

        impl<T: Scalar + PartialEq> PartialEq for $Vec<T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.elements == other.elements
            }
        }

        impl<T: Scalar + Debug> Debug for $Vec<T> {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.elements.fmt(formatter)
            }
        }
    )*};
}
vectors! {
    /// Two numbers, aligned to their size, as CUDA's `float2` or `short2`.
    Vec2, 2, T::Two;
    /// Three numbers, aligned as one of them, as CUDA's `float3`.
    Vec3, 3, T;
    /// Four numbers, aligned to their size up to 16 bytes, as CUDA's `float4` or `uchar4`.
    Vec4, 4, T::Four;
}
