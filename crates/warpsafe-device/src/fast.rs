//! The GPU's own approximations for `f32`: one or two instructions each, as CUDA's `__expf`.
//!
//! A GPU takes subnormal inputs and results as zero. The CPU computes the accurate function, so
//! the two devices differ within the errors given here.

use crate::arch::approximate;
use core::f32::consts::{LN_2, LOG2_E};
use warpsafe_abi::Approximation;

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident = $Variant:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(x: f32) -> f32 {
            approximate(Approximation::$Variant, x)
        }
    )*};
}
instructions! {
    /// 2 to the power `x`, within 2 ulp.
    exp2 = Exp2;
    /// The logarithm to base 2: within 2^-22 from 0.5 to 2, and within 2 ulp elsewhere.
    log2 = Log2;
    /// The sine, within 2^-20 from -π to π. The error grows with `x`.
    sin = Sin;
    /// The cosine, within 2^-20 from -π to π. The error grows with `x`.
    cos = Cos;
    /// The hyperbolic tangent, with a relative error within 2^-10.
    tanh = Tanh;
    /// `1 / x`, within 1 ulp.
    recip = Recip;
    /// The square root, within 2 ulp.
    sqrt = Sqrt;
    /// One over the square root, within 2 ulp.
    rsqrt = Rsqrt;
}

/// e to the power `x`, within `2 + 1.2 |x|` ulp.
#[inline]
pub fn exp(x: f32) -> f32 {
    exp2(x * LOG2_E)
}

/// The natural logarithm: within 2^-21 from 0.5 to 2, and within 3 ulp elsewhere.
#[inline]
pub fn ln(x: f32) -> f32 {
    log2(x) * LN_2
}

/// `x` to the power `y`, as `exp2(y * log2(x))`. `x` must be positive.
#[inline]
pub fn powf(x: f32, y: f32) -> f32 {
    exp2(y * log2(x))
}
