//! `as` between floats and integers gives the host's result, at the edges too.

use crate::ordinary::same_as_host;

/// The special values, then both sides of each power of two up to 2^65, in both signs.
fn edge(x: u32) -> f64 {
    const SPECIAL: [f64; 8] = [f64::NAN, f64::INFINITY, 0.0, 1e-40, 0.5, 255.9, 1e30, f64::MAX];
    let magnitude = match x / 2 {
        special @ 0..8 => SPECIAL[special as usize],
        n => f64::from_bits(((1023 + u64::from(n / 3 % 66)) << 52) + (u64::from(n % 3) << 29) - (1 << 29)),
    };
    if x.is_multiple_of(2) { magnitude } else { -magnitude }
}

macro_rules! to_integers {
    ($float:expr) => {
        |x| {
            let x = $float(x);
            ((x as u8, x as u16, x as u32, x as u64), (x as i8, x as i16, x as i32, x as i64))
        }
    };
}

#[test]
fn floats_saturate_and_nan_is_zero() {
    let ptx = same_as_host(to_integers!(|x| edge(x) as f32));
    assert!(ptx.contains("cvt.rzi.u8.f32") && ptx.contains("cvt.rzi.s16.f32"), "{ptx}");
    same_as_host(to_integers!(edge));
}

#[test]
fn every_part_of_a_word_becomes_a_float() {
    same_as_host(|x| {
        let parts =
            |part: u32| [part as u8 as f32, part as i8 as f32, part as u16 as f32, part as i16 as f32];
        let bytes = x.to_le_bytes().map(f32::from);
        ([0, 3, 8, 16, 24].map(|shift| parts(x >> shift)), bytes, x as f32, x as i32 as f32)
    });
}

/// ptxas gets the plain instructions wrong there.
#[test]
fn the_least_integer_wraps_when_it_is_negated() {
    #[inline(never)]
    fn apart<T>(value: T) -> T {
        value
    }
    let ptx = same_as_host(|x| {
        let (short, word, long) =
            (apart((x << 14) as i16), apart((x << 30) as i32), apart(i64::from(x) << 62));
        let zero = apart(0) & x as i32;
        let shorts = [short.wrapping_neg(), short.wrapping_abs(), apart(0_i16).wrapping_sub(short)];
        (shorts.map(i64::from), word.wrapping_abs() < zero, long.wrapping_abs() < zero.into())
    });
    assert!(["neg.s16", "sub.s16", "abs.s"].iter().all(|opcode| !ptx.contains(opcode)), "{ptx}");
    assert!(ptx.contains("sub.u16") && ptx.contains("max.s16"), "{ptx}");
}
