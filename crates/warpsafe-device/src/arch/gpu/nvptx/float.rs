//! The methods that floats get from `std`, which this target lacks.

macro_rules! methods {
    ($Float:ident: $($name:ident($($argument:ident),*) = $function:expr;)*) => {
        impl $Float {$(
            /// As in `std`.
            #[rustc_allow_incoherent_impl]
            #[inline]
            pub fn $name(self $(, $argument: Self)*) -> Self {
                $function(self $(, $argument)*)
            }
        )*}
    };
    ($($Float:ident)*) => {$(const _: () = {
        use core::$Float::math;
        type Libm = libm::Libm<$Float>;
        methods! { $Float:
            mul_add(a, b) = math::mul_add;
            sqrt() = math::sqrt;
            floor() = math::floor;
            ceil() = math::ceil;
            round() = math::round;
            trunc() = math::trunc;
            fract() = math::fract;
            powf(n) = Libm::pow;
            exp() = Libm::exp;
            exp2() = Libm::exp2;
            ln() = Libm::log;
            log2() = Libm::log2;
            log10() = Libm::log10;
            sin() = Libm::sin;
            cos() = Libm::cos;
            tan() = Libm::tan;
            atan2(x) = Libm::atan2;
            tanh() = Libm::tanh;
        }

        impl $Float {
            /// As in `std`.
            #[rustc_allow_incoherent_impl]
            #[inline]
            pub fn sin_cos(self) -> (Self, Self) {
                Libm::sincos(self)
            }
        }
    };)*};
}
methods!(f32 f64);
