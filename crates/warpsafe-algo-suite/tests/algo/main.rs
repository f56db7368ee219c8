//! Each algorithm against the standard library, on seeded data. A GPU also gets sizes that the CPU has no time for.
#![forbid(unsafe_code)]

mod arguments;
mod collectives;
#[allow(dead_code, reason = "the language's suite uses the rest")]
#[path = "../../../warpsafe-suite/tests/suite/harness.rs"]
mod harness;
mod histograms;
mod hosts;
mod huge;
mod matrices;
mod scans;
mod segments;
mod sorts;
mod tensor;
mod top_k;

use harness::{Random, Result};
use warpsafe::prelude::*;
use warpsafe_algo::Algorithms;

/// Runs `test` for each of `cases`, and on a GPU for each of `more` too, unless `WARPSAFE_SUITE_SMALL` is set.
#[track_caller]
fn for_cases<C: Copy + std::fmt::Debug>(
    cases: &[C],
    more: &[C],
    test: impl Fn(&Device, &Algorithms, &mut Random, C) -> Result,
) {
    harness::on_each_device(|device| {
        let (algo, mut random) = (Algorithms::new(device), Random(1));
        let has_time = device.is_gpu() && std::env::var_os("WARPSAFE_SUITE_SMALL").is_none();
        cases.iter().chain(more.iter().filter(|_| has_time)).try_for_each(|&case| {
            println!("with {case:?}");
            test(device, &algo, &mut random, case)
        })
    });
}

/// A buffer in which an element that nobody wrote shows.
fn poisoned<T: Bits>(device: &Device, len: usize) -> Result<Buffer<[T]>> {
    let mut poison = vec![warpsafe::bits::zeroed(); len];
    warpsafe::bits::bytes_of_mut(&mut poison).fill(0xab);
    device.upload(&poison)
}

/// The map `x -> a x + b`. Composing two is associative, but not commutative.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Bits)]
#[repr(C)]
struct Affine(u32, u32);

impl Affine {
    const IDENTITY: Self = Self(1, 0);

    fn of(bits: u32) -> Self {
        Self(bits | 1, bits.rotate_left(13))
    }

    fn then(self, next: Self) -> Self {
        Self(self.0.wrapping_mul(next.0), self.1.wrapping_mul(next.0).wrapping_add(next.1))
    }
}

/// Floats with every special value among them, and many repeats.
fn awkward_float(random: &mut Random) -> f32 {
    const SPECIAL: [f32; 8] = [f32::NAN, -f32::NAN, 0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, 1e-40, 1.0];
    SPECIAL.get(random.below(24) as usize).copied().unwrap_or_else(|| random.float())
}

fn bits(floats: &[f32]) -> Vec<u32> {
    floats.iter().map(|float| float.to_bits()).collect()
}
