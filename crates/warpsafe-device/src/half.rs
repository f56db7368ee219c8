//! `f16` and `bf16` of the `half` crate as data, and arithmetic on two of them at once.

use crate::{Vec2, arch};
use core::ops::{Add, Mul, Sub};
use half::{bf16, f16};

/// `a * b + c` with its last bit set if it is inexact, so that rounding it again rounds the exact value.
fn fused_to_odd(a: f32, b: f32, c: f32) -> f32 {
    let (product, c) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + c;
    let lost = (product - (sum - (sum - product))) + (c - (sum - product));
    let rounded = sum as f32;
    match sum - f64::from(rounded) + lost {
        _ if !rounded.is_finite() || rounded.to_bits() & 1 == 1 => rounded,
        rest if rest > 0.0 => rounded.next_up(),
        rest if rest < 0.0 => rounded.next_down(),
        _ => rounded,
    }
}

macro_rules! packed {
    ($($Half:ident, $fused:ident, $needs:literal;)*) => {$(
        impl Vec2<$Half> {
            /// `self * a + b` in each element, rounded once.
            ///
            #[doc = concat!("It is one instruction from ", $needs, " on, as `+`, `-` and `*` are.")]
            #[inline]
            pub fn mul_add(self, a: Self, b: Self) -> Self {
                let pack = |v: Self| u32::from(v[0].to_bits()) | u32::from(v[1].to_bits()) << 16;
                let one = |i: usize| $Half::from_f32(fused_to_odd(self[i].into(), a[i].into(), b[i].into()));
                Self::new(match arch::$fused(pack(self), pack(a), pack(b)) {
                    Some(bits) => [$Half::from_bits(bits as u16), $Half::from_bits((bits >> 16) as u16)],
                    None => [one(0), one(1)],
                })
            }
        }

        packed!(@operator $Half, Add, add, |a, b| a.mul_add(Self::splat($Half::ONE), b));
        packed!(@operator $Half, Sub, sub, |a, b| b.mul_add(Self::splat($Half::NEG_ONE), a));
        packed!(@operator $Half, Mul, mul, |a, b| a.mul_add(b, Self::splat($Half::NEG_ZERO)));
    )*};
    (@operator $Half:ident, $Trait:ident, $method:ident, |$a:ident, $b:ident| $result:expr) => {
        impl $Trait for Vec2<$Half> {
            type Output = Self;

            #[inline]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }
    };
}
packed! {
    f16, fused_f16, "`sm_75`";
    bf16, fused_bf16, "`sm_80`";
}
