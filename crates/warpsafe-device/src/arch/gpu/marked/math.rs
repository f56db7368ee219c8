//! The C math library, which `std`'s float methods call and a GPU lacks.

use crate::fast;
use core::f32::consts::{LN_2, LOG2_E, LOG10_2};
use core::hint::select_unpredictable;
use warpsafe_abi::{marker, symbol};

macro_rules! functions {
    ($($name:ident($($argument:ident: $Type:ty),*) -> $float:ty = $body:expr;)*) => {$(
        #[unsafe(export_name = symbol!(replaces stringify!($name)))]
        extern "C" fn $name($($argument: $Type),*) -> $float {
            $body
        }
    )*};
}

macro_rules! from_libm {
    ($($float:ident $arguments:tt: $($name:ident)*;)*) => {$($(from_libm!($float $name $arguments);)*)*};
    ($float:ident $name:ident($($argument:ident),*)) => {
        functions!($name($($argument: $float),*) -> $float = libm::$name($($argument),*););
    };
}
from_libm! {
    f64 (x): sin cos tan asin acos atan sinh cosh asinh atanh exp exp2 expm1 log log2 log10 log1p cbrt;
    f32 (x): asinf acosf atanf sinhf coshf asinhf atanhf expm1f log1pf cbrtf;
    f64 (x, y): atan2 pow hypot fmod fdim;
    f32 (x, y): atan2f hypotf fmodf fdimf;
}

functions! {
    // `libm` ignores the sign of a large argument.
    acosh(x: f64) -> f64 = if x < 1.0 { f64::NAN } else { libm::acosh(x) };
    acoshf(x: f32) -> f32 = if x < 1.0 { f32::NAN } else { libm::acoshf(x) };
    tanh(x: f64) -> f64 = if x.abs() < 0.6 { small_tanh(x) } else { libm::tanh(x) };
}

/// `libm` is off by 2 ulp here. Lambert's continued fraction gives `x` less a small part of itself.
fn small_tanh(x: f64) -> f64 {
    let square = x * x;
    let step = |(top, bottom): (f64, f64), odd: f64| (square * bottom, odd.mul_add(bottom, top));
    let (top, bottom) = [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0].into_iter().fold((0.0, 1.0), step);
    (-x).mul_add(top / (top + bottom), x).copysign(x)
}

/// The functions that `#[kernel(fast_math)]` changes are those that nvcc's `--use_fast_math` does.
macro_rules! unless_fast {
    ($($name:ident($($argument:ident),*) = $accurate:expr, $fast:expr;)*) => {
        functions!($($name($($argument: f32),*) -> f32 = if marker::is_fast_math() { $fast } else { $accurate };)*);
    };
}
unless_fast! {
    sinf(x) = libm::sinf(x), fast::sin(x);
    cosf(x) = libm::cosf(x), fast::cos(x);
    tanf(x) = libm::tanf(x), fast::sin(x) * fast::recip(fast::cos(x));
    tanhf(x) = libm::tanhf(x), fast::tanh(x);
    expf(x) = exponential(x, LOG2_E, LOG2_E_REST), fast::exp(x);
    exp2f(x) = exponential(x, 1.0, 0.0), fast::exp2(x);
    logf(x) = logarithm(x), fast::ln(x);
    log2f(x) = libm::log2f(x), fast::log2(x);
    log10f(x) = libm::log10f(x), fast::log2(x) * LOG10_2;
    powf(x, y) = libm::powf(x, y), fast::powf(x, y);
}

/// `libm` divides and branches. This takes `x` as `(1 + m) * 2^e`, with `m` within a third of zero.
#[inline]
fn logarithm(x: f32) -> f32 {
    /// The minimax polynomial for `(ln(1 + m) - m) / m^2`, highest power first.
    const TERMS: [f32; 9] = [
        -0.12891486,
        0.13984506,
        -0.12184301,
        0.14005855,
        -0.16680485,
        0.20010407,
        -0.24999797,
        0.33333215,
        -0.5,
    ];
    let (normal, bias) = if x < f32::MIN_POSITIVE { (x * (1 << 23) as f32, -23.0) } else { (x, 0.0) };
    let scale = normal.to_bits().wrapping_sub((2.0_f32 / 3.0).to_bits()) & 0xff80_0000;
    let m = f32::from_bits(normal.to_bits().wrapping_sub(scale)) - 1.0;
    let e = (scale as i32 as f32).mul_add(1.0 / (1 << 23) as f32, bias);
    let series = TERMS[1..].iter().fold(TERMS[0], |sum, &term| sum.mul_add(m, term));
    let is_ordinary = normal.to_bits().wrapping_sub(1) < f32::MAX.to_bits();
    // The hardware is exact for zero, infinity and what has no logarithm.
    select_unpredictable(is_ordinary, e.mul_add(LN_2, (series * m).mul_add(m, m)), fast::log2(normal))
}

const LOG2_E_REST: f32 = (core::f64::consts::LOG2_E - LOG2_E as f64) as f32;

/// 2 to the power `x * (scale + rest)`. The whole part stops at the ends of the normal range, and the
/// hardware does what is left: a fraction, unless the result has few bits or none.
#[inline]
fn exponential(x: f32, scale: f32, rest: f32) -> f32 {
    /// Adding this leaves the nearest integer in the low bits, with an exponent's bias.
    const ROUNDER: f32 = ((3 << 22) + 127) as f32;
    let rounded = x.max(-126.0 / scale).min(127.0 / scale).mul_add(scale, ROUNDER);
    let left = x.mul_add(scale, ROUNDER - rounded);
    let left = if rest == 0.0 { left } else { x.mul_add(rest, left) };
    fast::exp2(left) * f32::from_bits(rounded.to_bits() << 23)
}

macro_rules! by_width {
    ($($float:ident: $powi:ident, $sqrt:literal, $fma:literal;)*) => {$(
        // By squaring, in the order that the host's runtime uses.
        functions!($powi(base: $float, exponent: i32) -> $float = {
            let (mut base, mut power, mut bits) = (base, 1.0, exponent.unsigned_abs());
            while bits != 0 {
                if bits & 1 != 0 {
                    power *= base;
                }
                (base, bits) = (base * base, bits >> 1);
            }
            if exponent < 0 { 1.0 / power } else { power }
        };);

        // For these, `libm` has either the host's assembly or a slow emulation.
        const _: () = {
            #[unsafe(export_name = symbol!(replaces $sqrt))]
            fn sqrt(x: $float) -> $float {
                x.sqrt()
            }

            #[unsafe(export_name = symbol!(replaces $fma))]
            fn fma(x: $float, y: $float, z: $float) -> $float {
                x.mul_add(y, z)
            }
        };
    )*};
}
by_width! {
    f64: powi, "libm::math::sqrt::sqrt", "libm::math::fma::fma";
    f32: powif, "libm::math::sqrt::sqrtf", "libm::math::fma::fmaf";
}

/// `std` has formulas for these, which lose accuracy near 1 and overflow early.
macro_rules! inverse_hyperbolic {
    ($($float:ident: $($method:ident $function:ident),*;)*) => {$($(
        const _: () = {
            #[unsafe(export_name = symbol!(replaces concat!(stringify!($float), "::", stringify!($method))))]
            fn stand_in(x: $float) -> $float {
                $function(x)
            }
        };
    )*)*};
}
inverse_hyperbolic! {
    f32: asinh asinhf, acosh acoshf, atanh atanhf;
    f64: asinh asinh, acosh acosh, atanh atanh;
}
