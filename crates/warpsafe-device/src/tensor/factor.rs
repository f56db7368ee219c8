//! The numbers that tensor cores multiply, and the orders in which they can read them.

use crate::sealed::Sealed;
use crate::{Scalar, Vec2};
use warpsafe_abi::Factor as Kind;

/// What tensor cores multiply: `f32`, or with the feature `half` also `f16` or `bf16`. Sums are always `f32`.
///
/// An `f32` is read as tf32, which drops the last 13 bits of its fraction.
#[diagnostic::on_unimplemented(
    message = "tensor cores cannot multiply `{Self}`",
    note = "they take `f16`, `bf16`, or `f32`, which they read as tf32"
)]
pub trait Factor: Scalar {
    #[doc(hidden)]
    const KIND: Kind;
    /// The products in each sum of one instruction.
    #[doc(hidden)]
    const DEPTH: usize = 32 / size_of::<Self>();
    /// An integer of half its size.
    #[doc(hidden)]
    type Share: Copy;

    #[doc(hidden)]
    fn round(pair: [f32; 2]) -> Vec2<Self>;
    /// The value that tensor cores see.
    #[doc(hidden)]
    fn widen(self) -> f32;
    /// The same, for one of those in a register.
    #[doc(hidden)]
    fn unpack(word: u32, index: usize) -> f32;
}

/// A [`Factor`] of 16 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a 16-bit float",
    note = "sums lie in the registers as `f16` and `bf16` do, but not as tf32: pass those through shared memory"
)]
pub trait Half: Factor {
    /// The nearest to `value`.
    fn from_f32(value: f32) -> Self {
        Self::round([value; 2])[0]
    }
}

impl Factor for f32 {
    const KIND: Kind = Kind::Tf32;
    type Share = u16;

    #[inline]
    fn round(pair: [f32; 2]) -> Vec2<Self> {
        Vec2::new(pair)
    }

    #[inline]
    fn widen(self) -> f32 {
        Self::unpack(self.to_bits(), 0)
    }

    #[inline]
    fn unpack(word: u32, _: usize) -> f32 {
        f32::from_bits(word & !0x1fff)
    }
}

#[cfg(feature = "half")]
macro_rules! halves {
    ($($Half:ty: $kind:ident;)*) => {$(
        impl Half for $Half {}

        impl Factor for $Half {
            const KIND: Kind = Kind::$kind;
            type Share = u8;

            #[inline]
            fn round([low, high]: [f32; 2]) -> Vec2<Self> {
                match crate::arch::tensor::pack(Self::KIND, low, high) {
                    // SAFETY: both are any four bytes.
                    Some(word) => unsafe { core::mem::transmute::<u32, Vec2<Self>>(word) },
                    None => Vec2::new([Self::from_f32(low), Self::from_f32(high)]),
                }
            }

            #[inline]
            fn widen(self) -> f32 {
                self.to_f32()
            }

            #[inline]
            fn unpack(word: u32, index: usize) -> f32 {
                Self::from_bits((word >> (16 * index)) as u16).to_f32()
            }
        }
    )*};
}
#[cfg(feature = "half")]
halves! {
    half::f16: F16;
    half::bf16: Bf16;
}

/// Two of a [`Half`], rounded, as one register.
#[inline]
pub fn word_of<T: Factor>(pair: [f32; 2]) -> u32 {
    // SAFETY: a pair has at least four bytes, and no padding.
    unsafe { core::mem::transmute_copy(&T::round(pair)) }
}

/// An operand whose rows are those of its tile.
pub enum RowMajor {}

/// An operand whose columns are the rows of its tile: a transposed one.
pub enum ColMajor {}

pub trait Layout: Sealed {
    const IS_ROW_MAJOR: bool;
    type Transposed: Layout;
}

impl Sealed for RowMajor {}
impl Sealed for ColMajor {}

impl Layout for RowMajor {
    const IS_ROW_MAJOR: bool = true;
    type Transposed = ColMajor;
}

impl Layout for ColMajor {
    const IS_ROW_MAJOR: bool = false;
    type Transposed = RowMajor;
}

/// `wgmma` can read a left operand of `T` in this order. A right operand is judged by its transpose.
#[diagnostic::on_unimplemented(
    message = "`wgmma` cannot read an operand of `{T}` in this layout",
    label = "the sums must run along the rows of both tiles",
    note = "only `f16` and `bf16` can be transposed on the way in",
    note = "for tf32, store B as N x K, and pass `b.transposed()`"
)]
pub trait Readable<T> {}

#[diagnostic::do_not_recommend]
impl<T> Readable<T> for RowMajor {}
#[diagnostic::do_not_recommend]
impl<T: Half> Readable<T> for ColMajor {}
