//! Inputs that are made on the device, and results that are compared there.

use super::Bench;
use crate::Result;
use half::bf16;
use warpsafe::prelude::*;
use warpsafe_algo::Key;

/// A type that the peers have too.
pub trait Element: Key + PartialEq + Sync {
    const NAME: &str;
    /// Any integer, or a float from -1 to 1.
    fn from_noise(noise: u64) -> Self;
    fn real(self) -> f64;
}

macro_rules! elements {
    ($($Type:ident)* = |$noise:ident| $from_noise:expr, |$value:ident| $real:expr) => {$(
        impl Element for $Type {
            const NAME: &str = stringify!($Type);

            fn from_noise($noise: u64) -> Self {
                $from_noise
            }

            #[allow(clippy::unnecessary_cast, reason = "it is for several types")]
            fn real(self) -> f64 {
                let $value = self;
                $real
            }
        }
    )*};
}
elements!(u8 u32 i32 u64 = |noise| noise as Self, |value| value as f64);
elements!(f32 f64 = |noise| noise as i64 as Self / i64::MAX as Self, |value| value as f64);
elements!(bf16 = |noise| Self::from_f32(f32::from_noise(noise)), |value| value.to_f32().into());

#[derive(Clone, Copy, PartialEq, DeviceCopy)]
pub enum Spread {
    Uniform,
    /// One bit in sixteen is set, so small values and zero bytes are common.
    Skewed,
    /// Rising along the buffer, or along each row.
    Sorted,
}

/// SplitMix64's output function.
pub fn noise(seed: u64, index: usize) -> u64 {
    let z = seed.wrapping_add((index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// The elements of an input, which the host can work out too.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Source {
    seed: u64,
    spread: Spread,
    period: usize,
}

impl Source {
    pub fn new(spread: Spread, period: usize) -> Self {
        Self { seed: fastrand::u64(..), spread, period }
    }

    pub fn element<T: Element>(self, index: usize) -> T {
        T::from_noise(match self.spread {
            Spread::Uniform => noise(self.seed, index),
            Spread::Skewed => (0..4).fold(!0, |bits, k| bits & noise(self.seed, 4 * index + k)),
            Spread::Sorted => (index % self.period) as u64 * (u64::from(u32::MAX) / self.period as u64),
        })
    }
}

#[kernel]
fn generate<T: Element>(_: Block<256>, source: Source, out: Output<[T]>) {
    out.fill(|i| source.element(i.0));
}

#[kernel]
fn find_difference<T: Element>(
    block: Block<256>,
    ours: Global<[T]>,
    theirs: Global<[T]>,
    tolerance: f64,
    last: Output<[usize]>,
) {
    let last = last.atomic();
    for (i, value) in ours.each(block.grid()) {
        let is_close = tolerance > 0.0 && (value.real() - theirs[i.0].real()).abs() <= tolerance;
        if value != theirs[i.0] && !is_close {
            last[0].max(i.0 + 1);
        }
    }
}

/// How long the segments of a buffer are.
#[derive(Clone, Copy)]
pub enum Lengths {
    Equal(usize),
    /// From 1 to below this, evenly.
    Below(usize),
    /// At least 4, with shape 1.1, and at most 2^20.
    Pareto,
}

impl Bench<'_> {
    pub fn made<T: Element>(&self, len: usize, source: Source) -> Result<Buffer<[T]>> {
        let mut buffer = self.device.zeros(len)?;
        self.device.launch(generate::<T>, Launch::Threads(len), (source, &mut buffer))?;
        Ok(buffer)
    }

    pub fn random<T: Element>(&self, len: usize) -> Result<Buffer<[T]>> {
        self.made(len, Source::new(Spread::Uniform, len))
    }

    pub fn offsets(&self, total: usize, lengths: Lengths) -> Result<Buffer<[u32]>> {
        let mut random = fastrand::Rng::with_seed(7);
        let mut length = || match lengths {
            Lengths::Equal(len) => len,
            Lengths::Below(end) => random.usize(1..end),
            Lengths::Pareto => ((4.0 * random.f64().powf(-1.0 / 1.1)) as usize).min(1 << 20),
        };
        let offsets = std::iter::successors(Some(0), |&end| (end < total).then(|| total.min(end + length())));
        Ok(self.device.upload(&Vec::from_iter(offsets.map(|offset| offset as u32)))?)
    }

    /// Both buffers began alike, so what neither side wrote is equal too.
    pub fn compare<T: Element>(
        &self,
        ours: &Buffer<[T]>,
        theirs: &Buffer<[T]>,
        tolerance: f64,
    ) -> Result<()> {
        let mut last = self.device.zeros(1)?;
        let size = Launch::Threads(ours.len());
        self.device.launch(find_difference::<T>, size, (ours, theirs, tolerance, &mut last))?;
        match self.device.download(&last)?[0].checked_sub(1) {
            None => Ok(()),
            Some(at) => {
                let (ours, theirs) =
                    (self.device.download(ours)?[at].real(), self.device.download(theirs)?[at].real());
                Err(format!("element {at} is {ours}, but the peer's is {theirs}").into())
            }
        }
    }
}

/// The same memory as elements of `U`.
pub fn recycled<U: Bits, T: warpsafe::Shape<Elem: Bits> + ?Sized>(buffer: Buffer<T>) -> Result<Buffer<[U]>> {
    let len = buffer.len() * size_of::<T::Elem>() / size_of::<U>();
    Ok(buffer.recycle(len).map_err(|_| "it is not aligned")?)
}
