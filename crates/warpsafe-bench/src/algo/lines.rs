//! Sums, scans, selections and histograms.

use super::data::{Element, Lengths, Source, Spread};
use super::race::{Bench, Measured, Rivals};
use crate::Result;
use std::ops::Add;

/// Sums in another order differ by far less than this times their length.
fn tolerance<T: Element>(len: usize) -> f64 {
    if T::NAME.starts_with('f') { 1e-6 * len as f64 } else { 0.0 }
}

/// Integers wrap, as the peers' do.
pub trait Summand: Element + Default {
    fn plus(self, other: Self) -> Self;
}

macro_rules! summands {
    ($($Type:ident $method:ident)*) => {$(
        impl Summand for $Type {
            fn plus(self, other: Self) -> Self {
                self.$method(other)
            }
        }
    )*};
}
summands!(i32 wrapping_add u64 wrapping_add f32 add f64 add);

pub fn sum<T: Summand>(bench: &Bench, len: usize) -> Result<Measured> {
    let (input, theirs) = (bench.random::<T>(len)?, bench.device.zeros(1)?);
    let ours = || bench.algo.reduce(&input, T::default(), T::plus);
    let measured = bench.race(
        ours,
        Rivals {
            functions: &[("CUB", "sum")],
            element: T::NAME,
            arguments: &[input.address(), theirs.address(), len as u64],
            torch: Some(("sum", &[len])),
            bytes: len * size_of::<T>(),
            ..Rivals::default()
        },
    )?;
    bench.compare(ours()?.buffer(), &theirs, tolerance::<T>(len.isqrt() * 10)).map(|()| measured)
}

pub fn scan<T: Summand>(bench: &Bench, len: usize) -> Result<Measured> {
    let (input, mut ours, theirs) =
        (bench.random::<T>(len)?, bench.device.zeros(len)?, bench.device.zeros(len)?);
    let measured = bench.race(
        || bench.algo.inclusive_scan(&input, T::default(), T::plus, &mut ours),
        Rivals {
            functions: &[("CUB", "scan")],
            element: T::NAME,
            arguments: &[input.address(), theirs.address(), len as u64],
            torch: Some(("scan", &[len])),
            bytes: 2 * len * size_of::<T>(),
            ..Rivals::default()
        },
    )?;
    bench.compare(&ours, &theirs, tolerance::<T>(len.isqrt() * 100)).map(|()| measured)
}

/// Keeps what is above `least`, which is this `percent` of the input.
pub fn select<T: Element + PartialOrd>(
    bench: &Bench,
    len: usize,
    least: T,
    percent: usize,
) -> Result<Measured> {
    let (input, mut ours, theirs) =
        (bench.random::<T>(len)?, bench.device.zeros(len)?, bench.device.zeros(len)?);
    let (count, mut bytes) = (bench.device.zeros::<u64>(1)?, [0; 8]);
    bytes[..size_of::<T>()].copy_from_slice(warpsafe::bits::bytes_of(&[least]));
    let keep = move |value: T| value > least;
    let measured = bench.race(
        || bench.algo.select(&input, keep, &mut ours),
        Rivals {
            functions: &[("CUB", "select")],
            element: T::NAME,
            arguments: &[
                input.address(),
                theirs.address(),
                len as u64,
                count.address(),
                u64::from_le_bytes(bytes),
            ],
            torch: (percent == 50).then_some(("select", &[len])),
            bytes: len * size_of::<T>() * (100 + percent) / 100,
            ..Rivals::default()
        },
    )?;
    bench.compare(&ours, &theirs, 0.0).map(|()| measured)
}

/// Each value is its own bin.
pub fn histogram<T: Element + Into<u32> + TryFrom<u32>>(
    bench: &Bench,
    len: usize,
    bins: usize,
    spread: Spread,
) -> Result<Measured> {
    let (noise, mut input) = (bench.made::<u32>(len, Source::new(spread, len))?, bench.device.zeros(len)?);
    let bin = move |noise: u32| {
        T::try_from(((u64::from(noise) * bins as u64) >> 32) as u32).unwrap_or(warpsafe::bits::zeroed())
    };
    bench.algo.select(warpsafe_algo::mapped(&noise, bin), |_| true, &mut input)?;
    let (mut ours, theirs) = (bench.device.zeros::<u32>(bins)?, bench.device.zeros(bins)?);
    let measured = bench.race(
        || bench.algo.histogram(&input, |value| value.into() as usize, &mut ours),
        Rivals {
            functions: &[("CUB", "histogram")],
            element: T::NAME,
            arguments: &[input.address(), theirs.address(), len as u64, bins as u64],
            torch: (spread == Spread::Uniform).then_some(("histogram", &[len, 1, bins])),
            bytes: len * size_of::<T>(),
            ..Rivals::default()
        },
    )?;
    bench.compare(&ours, &theirs, 0.0).map(|()| measured)
}

/// CUB does not check the offsets, so that is left out of our time too.
pub fn segmented_sum<T: Summand>(bench: &Bench, len: usize, lengths: Lengths) -> Result<Measured> {
    let (input, offsets) = (bench.random::<T>(len)?, bench.offsets(len, lengths)?);
    let segments = bench.algo.segments(&offsets)?;
    let (mut ours, theirs) = (bench.device.zeros(segments.len())?, bench.device.zeros(segments.len())?);
    let measured = bench.race(
        || bench.algo.segmented_reduce(&input, &segments, T::default(), T::plus, &mut ours),
        Rivals {
            functions: &[("CUB", "segmented_sum"), ("CUB", "sum_by_key")],
            element: T::NAME,
            arguments: &[
                input.address(),
                theirs.address(),
                len as u64,
                offsets.address(),
                segments.len() as u64,
            ],
            bytes: (len + segments.len()) * size_of::<T>() + offsets.len() * size_of::<u32>(),
            ..Rivals::default()
        },
    )?;
    bench.compare(&ours, &theirs, tolerance::<T>(10_000)).map(|()| measured)
}
