//! The floats that the numerical algorithms take.

use std::ops::{Add, Div, Mul, Sub};
use warpsafe::{Bits, Scalar};

/// `f32` or `f64`, in which arithmetic is done.
pub trait Real:
    Scalar
    + Default
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    #[doc(hidden)]
    fn mul_add(self, a: Self, b: Self) -> Self;
    #[doc(hidden)]
    fn max(self, other: Self) -> Self;
    #[doc(hidden)]
    fn sqrt(self) -> Self;
    #[doc(hidden)]
    fn of_count(count: u32) -> Self;
}

/// A float in memory: a [`Real`], or with the feature `half` also `f16` or `bf16`, which are computed as `f32`.
pub trait Float: Bits {
    /// What it is computed as.
    type Wide: Real;
    #[doc(hidden)]
    fn widen(self) -> Self::Wide;
    #[doc(hidden)]
    fn narrow(wide: Self::Wide) -> Self;
    /// As accurate as `Self` can show.
    #[doc(hidden)]
    fn exp(wide: Self::Wide) -> Self::Wide;
}

macro_rules! floats {
    ($($Float:ty as $Wide:ty, $narrow:expr, $exp:expr;)*) => {$(
        impl Float for $Float {
            type Wide = $Wide;

            #[inline]
            fn widen(self) -> $Wide {
                self.into()
            }

            #[inline]
            fn narrow(wide: $Wide) -> Self {
                $narrow(wide)
            }

            #[inline]
            fn exp(wide: $Wide) -> $Wide {
                $exp(wide)
            }
        }
    )*};
}

macro_rules! reals {
    ($($Real:ident)*) => {$(
        floats!($Real as $Real, $Real::from, $Real::exp;);

        impl Real for $Real {
            #[inline]
            fn mul_add(self, a: Self, b: Self) -> Self {
                self.mul_add(a, b)
            }

            #[inline]
            fn max(self, other: Self) -> Self {
                self.max(other)
            }

            #[inline]
            fn sqrt(self) -> Self {
                self.sqrt()
            }

            #[inline]
            fn of_count(count: u32) -> Self {
                count as Self
            }
        }
    )*};
}
reals!(f32 f64);

#[cfg(feature = "half")]
floats! {
    half::f16 as f32, half::f16::from_f32, warpsafe::fast::exp;
    half::bf16 as f32, half::bf16::from_f32, warpsafe::fast::exp;
}
