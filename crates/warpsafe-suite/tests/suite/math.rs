//! The float methods of `std` keep the error bounds that CUDA documents for its own functions.
//!
//! The reference is `pxfm`, which rounds correctly. `--nocapture` shows the worst error of each.

use crate::harness::*;
use std::f32::consts::PI;
use std::fmt::Debug;
use warpsafe::fast;
use warpsafe::prelude::*;

trait Float: DeviceCopy + Debug + Sync {
    /// Special values, then random bits, then values of everyday size.
    fn sweep(seed: u64) -> Vec<Self>;
    /// The floats between the two, or `u64::MAX` if only one is NaN or infinite, or zeros differ in sign.
    fn ulps(self, other: Self) -> u64;
    fn is_zero(self) -> bool;
    fn is_nan(self) -> bool;
}

macro_rules! floats {
    ($($float:ident $signed:ident;)*) => {$(
        impl Float for $float {
            fn sweep(seed: u64) -> Vec<Self> {
                let sizes = [0.0, 0.5, 1.0, 2.0, 3.0, 88.7, 103.9, 709.7, 745.0, 1e10, Self::EPSILON, Self::MIN_POSITIVE, Self::MAX,
                    Self::INFINITY, Self::NAN, std::$float::consts::PI, std::$float::consts::FRAC_PI_2];
                let special = Vec::from_iter(sizes.iter().flat_map(|x| [x.next_down(), *x, x.next_up()]).flat_map(|x| [x, -x]));
                // Two sweeps meet in every pair of special values.
                let pairs = (0..special.len().pow(2)).map(|i| special[if seed == 0 { i } else { i / special.len() } % special.len()]);
                let mut random = Random(seed);
                let bits = random.many(8_000, |random| Self::from_bits(random.bits() as _));
                let scaled = random.many(32_000, |random| {
                    (random.bits() as i64 as f64 / 2_f64.powi(63) * [0.01, 1.0, 1.0, 4.0, 30.0, 800.0][random.below(6) as usize]) as Self
                });
                pairs.chain(bits).chain(scaled).collect()
            }

            fn is_zero(self) -> bool {
                self == 0.0
            }

            fn is_nan(self) -> bool {
                $float::is_nan(self)
            }

            fn ulps(self, other: Self) -> u64 {
                let rank = |x: Self| x.abs().to_bits() as $signed * if x < 0.0 { -1 } else { 1 };
                match (self, other) {
                    _ if self.is_nan() && other.is_nan() || self.to_bits() == other.to_bits() => 0,
                    _ if !self.is_finite() || !other.is_finite() || self == other => u64::MAX,
                    _ => rank(self).abs_diff(rank(other)) as u64,
                }
            }
        }
    )*};
}
floats! {
    f32 i32;
    f64 i64;
}

#[kernel]
fn apply<T: DeviceCopy, F: Fn(T, T) -> T + Copy + Sync + 'static>(
    _: Block<256>,
    function: Closure<F>,
    x: Global<[T]>,
    y: Global<[T]>,
    out: Output<[T]>,
) {
    out.fill(|i| function(x[i], y[i]));
}

#[track_caller]
fn evaluate<T: Float>(
    device: &Device,
    function: impl Fn(T, T) -> T + Copy + Sync + 'static,
    x: &[T],
    y: &[T],
) -> Vec<T> {
    let (xs, ys, mut out) = (device.upload(x).unwrap(), device.upload(y).unwrap(), device.upload(x).unwrap());
    device.launch(apply, Launch::Threads(x.len()), (function, &xs, &ys, &mut out)).unwrap();
    device.download(&out).unwrap()
}

/// On the CPU these are the host's own functions, which are not ours to bound. There it checks only
/// that the kernel gives what a plain call does.
#[track_caller]
fn check<T: Float>(
    name: &str,
    bound: u64,
    function: impl Fn(T, T) -> T + Copy + Sync + 'static,
    exact: fn(T, T) -> T,
) {
    let (x, y) = (T::sweep(0), T::sweep(1));
    for device in devices() {
        let found = evaluate(&device, function, &x, &y);
        let expected = |i: usize| match function(x[i], y[i]) {
            // `pxfm` departs from C in the sign of some zeros, and gives NaN for some powers that have a value.
            host if !device.is_gpu() || host.is_zero() && exact(x[i], y[i]).is_zero() => host,
            host if name == "powf" && exact(x[i], y[i]).is_nan() => host,
            _ => exact(x[i], y[i]),
        };
        let (ulps, i) = (0..x.len()).map(|i| (found[i].ulps(expected(i)), i)).max().unwrap();
        println!("{name} on {device}: {ulps} ulp");
        assert!(
            ulps <= bound,
            "{name}({:?}, {:?}) is {:?}, not {:?}: {ulps} ulp",
            x[i],
            y[i],
            found[i],
            expected(i)
        );
    }
}

/// With the bounds for `f32` and for `f64`.
macro_rules! bounded {
    ($($name:ident($($y:ident)?) = $exact:ident: $single:literal, $double:literal;)*) => {$(
        #[test]
        #[allow(unused_variables)]
        fn $name() {
            let name = stringify!($name);
            check::<f32>(name, $single, |x, y| x.$name($({ let $y = y; $y })?), |x, y| pxfm::$exact(x.into() $(, { let $y = y; $y.into() })?) as f32);
            check::<f64>(name, $double, |x, y| x.$name($({ let $y = y; $y })?), |x, y| pxfm::$exact(x $(, { let $y = y; $y })?));
        }
    )*};
}
bounded! {
    sin() = f_sin: 2, 2;
    cos() = f_cos: 2, 2;
    tan() = f_tan: 4, 2;
    asin() = f_asin: 2, 2;
    acos() = f_acos: 2, 2;
    atan() = f_atan: 2, 2;
    atan2(y) = f_atan2: 3, 2;
    sinh() = f_sinh: 3, 2;
    cosh() = f_cosh: 2, 1;
    tanh() = f_tanh: 2, 1;
    asinh() = f_asinh: 3, 3;
    acosh() = f_acosh: 4, 3;
    atanh() = f_atanh: 3, 2;
    exp() = f_exp: 2, 1;
    exp2() = f_exp2: 2, 1;
    exp_m1() = f_expm1: 1, 1;
    ln() = f_log: 1, 1;
    log2() = f_log2: 1, 1;
    log10() = f_log10: 2, 1;
    ln_1p() = f_log1p: 1, 1;
    cbrt() = f_cbrt: 1, 1;
    powf(y) = f_pow: 4, 2;
    hypot(y) = f_hypot: 3, 2;
}

/// These give the host's bits.
macro_rules! exact {
    ($($name:ident: |$x:ident, $y:pat_param| $value:expr;)*) => {$(
        #[test]
        fn $name() {
            check::<f32>(stringify!($name), 0, |$x, $y| $value, |$x, $y| $value);
            check::<f64>(stringify!($name), 0, |$x, $y| $value, |$x, $y| $value);
        }
    )*};
}
exact! {
    remainder: |x, y| x % y;
    quotient: |x, y| x / y;
    euclid: |x, y| x.rem_euclid(y) + x.div_euclid(y);
    sqrt_and_recip: |x, y| x.sqrt() + y.recip();
    mul_add: |x, y| x.mul_add(y, -x);
    floor: |x, _| x.floor();
    ceil: |x, _| x.ceil();
    trunc: |x, _| x.trunc();
    fract: |x, _| x.fract();
    round: |x, _| x.round();
    round_ties_even: |x, _| x.round_ties_even();
    signs: |x, y| x.abs().copysign(y.signum() - 0.5) * y.signum();
    min_and_max: |x, y| x.min(y).abs() - x.max(y).abs();
    clamp_and_midpoint: |x, y| x.clamp(-2.0, 3.0).midpoint(y);
    angles: |x, y| x.to_degrees() + y.to_radians();
    neighbours: |x, y| if x.total_cmp(&y).is_lt() { x.next_up() } else { x.next_down() };
    powi: |x, y| x.powi(y as i32 % 40);
    wide_integers: |x, y| if y < 0.0 { (x as i128 ^ y as i128) as _ } else { (x as u128 ^ y as u128) as _ };
}

/// `std` makes these of others: two logarithms and a division, and a sine and a cosine.
#[test]
fn log_and_sin_cos() {
    check::<f32>("log", 4, |x, y| x.log(y), |x, y| (pxfm::f_log(x.into()) / pxfm::f_log(y.into())) as f32);
    check::<f64>("log", 4, |x, y| x.log(y), |x, y| pxfm::f_log(x) / pxfm::f_log(y));
    check::<f32>("sin_cos", 2, |x, _| x.sin_cos().1, |x, _| pxfm::f_cosf(x));
    check::<f64>("sin_cos", 2, |x, _| x.sin_cos().0, |x, _| pxfm::f_sin(x));
}

mod fast_functions {
    use super::*;

    fn ulp(y: f64) -> f64 {
        2_f64.powi(y.abs().log2().floor() as i32 - 23)
    }

    fn near_one(x: f64, power: i32, ulps: f64, y: f64) -> f64 {
        if (0.5..=2.0).contains(&x) { 2_f64.powi(power) } else { ulps * ulp(y) }
    }

    /// The stated bounds count from the rounded result, which adds half an ulp.
    macro_rules! within {
        ($($function:ident($low:expr, $high:expr) = $exact:expr, $bound:expr;)*) => {$(
            #[test]
            fn $function() {
                let xs = Vec::from_iter((0..20_000).map(|i| $low + ($high - $low) * (i as f32 / 20_000.0)));
                for device in devices() {
                    for (&x, found) in xs.iter().zip(evaluate(&device, |x, _| fast::$function(x), &xs, &xs)) {
                        let (x, exact) = (f64::from(x), $exact(f64::from(x)));
                        let error = (f64::from(found) - exact).abs();
                        assert!(error <= $bound(x, exact), "at {x} it is off by {error} on {device}");
                    }
                }
            }
        )*};
    }
    within! {
        exp2(-100.0, 100.0) = f64::exp2, |_, y| 2.5 * ulp(y);
        exp(-80.0, 80.0) = f64::exp, |x: f64, y| (2.5 + 1.2 * x.abs()) * ulp(y);
        log2(0.01, 50.0) = f64::log2, |x, y| near_one(x, -22, 2.5, y);
        ln(0.01, 50.0) = f64::ln, |x, y| near_one(x, -21, 3.5, y);
        sin(-PI, PI) = f64::sin, |_, _| 2_f64.powi(-20);
        cos(-PI, PI) = f64::cos, |_, _| 2_f64.powi(-20);
        tanh(-9.0, 9.0) = f64::tanh, |_, y: f64| y.abs() / 1024.0;
        recip(0.01, 500.0) = f64::recip, |_, y| 1.5 * ulp(y);
        sqrt(0.01, 500.0) = f64::sqrt, |_, y| 2.5 * ulp(y);
        rsqrt(0.01, 500.0) = |x: f64| x.sqrt().recip(), |_, y| 2.5 * ulp(y);
    }
}

#[test]
fn fast_math_is_for_one_kernel_only() {
    fn formula(x: f32) -> f32 {
        (x * x + 1.0).sqrt() / x.exp() + x.sin()
    }
    #[kernel(fast_math)]
    fn quick(_: Block<64>, x: Global<[f32]>, out: Output<[f32]>) {
        out.fill(|i| formula(x[i]));
    }
    #[kernel]
    fn careful(_: Block<64>, x: Global<[f32]>, out: Output<[f32]>) {
        out.fill(|i| formula(x[i]));
    }
    let (quick_ptx, careful_ptx) =
        (warpsafe::compiled(quick).unwrap().ptx, warpsafe::compiled(careful).unwrap().ptx);
    assert_mentions(quick_ptx, &["fma.rn", "sin.approx", "ex2.approx"]);
    assert!(!quick_ptx.contains("div.rn") && !quick_ptx.contains("sqrt.rn") && !quick_ptx.contains(".f64"));
    assert_mentions(careful_ptx, &["div.rn.f32", "sqrt.rn.f32", "mul.rn.f32"]);
    assert!(!careful_ptx.contains("sin.approx"));

    on_each_device(|device| {
        let x = Random(3).floats(500);
        let mut out = device.zeros(500)?;
        device.launch(quick, Launch::Threads(500), (&device.upload(&x)?, &mut out))?;
        assert_close(&device.download(&out)?, &Vec::from_iter(x.iter().map(|&x| formula(x).into())), 1e-5);
        Ok(())
    });
}
