//! Conversions between floats and 128-bit integers, which LLVM leaves to a library that a GPU lacks.
//! They are named after LLVM's instructions.

use warpsafe_abi::symbol;

const TWO_TO_THE_64: f64 = (1_u128 << 64) as f64;

/// Saturates, as `as` does.
fn to_unsigned(x: f64) -> u128 {
    if x >= TWO_TO_THE_64 * TWO_TO_THE_64 {
        return u128::MAX;
    }
    let high = (x / TWO_TO_THE_64) as u64;
    u128::from(high) << 64 | u128::from((x - high as f64 * TWO_TO_THE_64) as u64)
}

fn to_signed(x: f64) -> i128 {
    let size = to_unsigned(x.abs());
    if x < 0.0 { 0_i128.saturating_sub_unsigned(size) } else { 0_i128.saturating_add_unsigned(size) }
}

/// The top 64 bits and their scale. The last bit is set if any below it is, so that they round as `n` does.
fn top_bits(n: u128) -> (u64, f64) {
    let shift = 64_u32.saturating_sub(n.leading_zeros());
    let top = (n >> shift) as u64 | u64::from(n.trailing_zeros() < shift);
    (top, f64::from_bits(u64::from(1023 + shift) << 52))
}

macro_rules! conversions {
    ($($float:ident)*) => {$(
        const _: () = {
            #[unsafe(export_name = symbol!(replaces concat!("uitofp.", stringify!($float))))]
            fn from_unsigned(n: u128) -> $float {
                let (top, scale) = top_bits(n);
                top as $float * scale as $float
            }

            #[unsafe(export_name = symbol!(replaces concat!("sitofp.", stringify!($float))))]
            fn from_signed(n: i128) -> $float {
                let size = from_unsigned(n.unsigned_abs());
                if n < 0 { -size } else { size }
            }

            #[unsafe(export_name = symbol!(replaces concat!("llvm.fptoui.sat.i128.", stringify!($float))))]
            fn into_unsigned(x: $float) -> u128 {
                to_unsigned(x.into())
            }

            #[unsafe(export_name = symbol!(replaces concat!("llvm.fptosi.sat.i128.", stringify!($float))))]
            fn into_signed(x: $float) -> i128 {
                to_signed(x.into())
            }
        };
    )*};
}
conversions!(f32 f64);
