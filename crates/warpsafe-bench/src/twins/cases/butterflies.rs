//! Kernels that work in place. Each run starts with a copy of fresh data, on both sides.

use super::*;
use warpsafe_examples::butterflies;

pub fn bitonic_sort(bench: &Bench, len: usize) -> Result<Measured> {
    let (fresh, mut keys) = (bench.random(len, |random| random.u32(..))?, bench.poisoned(len)?);
    let arguments = &[Refill(&keys.theirs, Some(&fresh.theirs)), Buffer(&keys.theirs), Size(len)];
    let measured = bench.race(
        |device| {
            device.copy(&fresh.ours, &mut keys.ours)?;
            device.launch(butterflies::bitonic_sort, Launch::Blocks(len.div_ceil(512)), (&mut keys.ours,))
        },
        Twin { name: "bitonic_sort", grid: (len.div_ceil(512), 1), block: 256, arguments },
        Work { bytes: 16 * len, flops: 0 },
    )?;
    bench.compare(&keys).map(|()| measured)
}

pub fn bitonic_step(bench: &Bench, len: usize) -> Result<Measured> {
    let (fresh, mut keys) = (bench.random(len, |random| random.u32(..))?, bench.poisoned(len)?);
    let arguments =
        &[Refill(&keys.theirs, Some(&fresh.theirs)), Buffer(&keys.theirs), Size(len), Size(4096), Size(512)];
    let measured = bench.race(
        |device| {
            device.copy(&fresh.ours, &mut keys.ours)?;
            device.launch(butterflies::bitonic_step, Launch::Threads(len / 2), (&mut keys.ours, 4096, 512))
        },
        Twin { name: "bitonic_step", grid: (len / 512, 1), block: 256, arguments },
        Work { bytes: 16 * len, flops: 0 },
    )?;
    bench.compare(&keys).map(|()| measured)
}

pub fn fft(bench: &Bench, len: usize) -> Result<Measured> {
    let turn = |k: usize| (k as f32 * -std::f32::consts::PI / 256.0).sin_cos();
    let twiddles = bench.pair(&from_fn::<_, 256, _>(|k| [turn(k).1, turn(k).0]))?;
    let (fresh, mut data) =
        (bench.random(len, |random| [float(random), float(random)])?, bench.poisoned(len)?);
    let arguments = &[
        Refill(&data.theirs, Some(&fresh.theirs)),
        Buffer(&twiddles.theirs),
        Buffer(&data.theirs),
        Size(len),
    ];
    let measured = bench.race(
        |device| {
            device.copy(&fresh.ours, &mut data.ours)?;
            device.launch(
                butterflies::fft,
                Launch::Blocks(len.div_ceil(512)),
                (&twiddles.ours, &mut data.ours),
            )
        },
        Twin { name: "fft", grid: (len.div_ceil(512), 1), block: 256, arguments },
        Work { bytes: 32 * len, flops: 45 * len },
    )?;
    bench.compare(&data).map(|()| measured)
}
