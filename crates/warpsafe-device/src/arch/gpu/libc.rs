//! The C functions that `std` calls and a GPU lacks.

use warpsafe_abi::symbol;

macro_rules! from_libm {
    ($($arguments:tt: $($double:ident $single:ident),*;)*) => {$($(
        from_libm!(f64 $double $arguments);
        from_libm!(f32 $single $arguments);
    )*)*};
    ($float:ident $name:ident($($argument:ident),*)) => {
        #[unsafe(export_name = symbol!(replaces stringify!($name)))]
        extern "C" fn $name($($argument: $float),*) -> $float {
            libm::$name($($argument),*)
        }
    };
}
from_libm! {
    (x): sin sinf, cos cosf, tan tanf, asin asinf, acos acosf, atan atanf, sinh sinhf, cosh coshf,
        tanh tanhf, asinh asinhf, acosh acoshf, atanh atanhf, exp expf, exp2 exp2f, expm1 expm1f,
        log logf, log2 log2f, log10 log10f, log1p log1pf, cbrt cbrtf;
    (x, y): atan2 atan2f, pow powf, hypot hypotf, fmod fmodf, fdim fdimf;
}

macro_rules! integer_powers {
    ($($name:ident: $float:ty;)*) => {$(
        /// By squaring, in the order that the host's runtime uses.
        #[unsafe(export_name = symbol!(replaces stringify!($name)))]
        extern "C" fn $name(mut base: $float, exponent: i32) -> $float {
            let (mut power, mut bits) = (1.0, exponent.unsigned_abs());
            while bits != 0 {
                if bits & 1 != 0 {
                    power *= base;
                }
                (base, bits) = (base * base, bits >> 1);
            }
            if exponent < 0 { 1.0 / power } else { power }
        }
    )*};
}
integer_powers! {
    powi: f64;
    powif: f32;
}

#[unsafe(export_name = symbol!(replaces "memcmp"))]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: the caller passes `len` readable bytes on each side.
    let difference = |i: usize| unsafe { i32::from(*a.add(i)) - i32::from(*b.add(i)) };
    (0..len).map(difference).find(|&difference| difference != 0).unwrap_or(0)
}

#[unsafe(export_name = symbol!(replaces "bcmp"))]
unsafe extern "C" fn bcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: passed on to the caller.
    unsafe { memcmp(a, b, len) }
}
