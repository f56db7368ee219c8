//! Kernels that are bound by arithmetic.

use super::*;
use warpsafe_examples::compute;

pub fn n_body(bench: &Bench, len: usize) -> Result<Measured> {
    let (bodies, mut out) = (bench.random(len, four_floats)?, bench.poisoned(len)?);
    let arguments = &[Buffer(&bodies.theirs), Size(len), Buffer(&out.theirs)];
    let measured = bench.race(
        |device| device.launch(compute::n_body, Launch::Threads(len), (&bodies.ours, &mut out.ours)),
        Twin { name: "n_body", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 32 * len, flops: 19 * len * len },
    )?;
    bench.compare(&out).map(|()| measured)
}

pub fn black_scholes(bench: &Bench, len: usize) -> Result<Measured> {
    let options = bench.random(len, |random| [30.0, 100.0, 10.0].map(|most| 0.25 + most * random.f32()))?;
    let mut prices = bench.poisoned(len)?;
    let arguments = &[Float(0.02), Float(0.3), Buffer(&options.theirs), Size(len), Buffer(&prices.theirs)];
    let measured = bench.race(
        |device| {
            device.launch(
                compute::black_scholes,
                Launch::Threads(len),
                (0.02, 0.3, &options.ours, &mut prices.ours),
            )
        },
        Twin { name: "black_scholes", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 20 * len, flops: 0 },
    )?;
    bench.compare_closely(&prices, 1e-4).map(|()| measured)
}

pub fn sha256(bench: &Bench, len: usize) -> Result<Measured> {
    let blocks = bench.random(len, |random| from_fn(|_| Vec4::from_fn(|_| random.u32(..))))?;
    let mut digests = bench.poisoned(len)?;
    let arguments = &[Buffer(&blocks.theirs), Size(len), Buffer(&digests.theirs)];
    let measured = bench.race(
        |device| device.launch(compute::sha256, Launch::Threads(len), (&blocks.ours, &mut digests.ours)),
        Twin { name: "sha256", grid: (len.div_ceil(128), 1), block: 128, arguments },
        Work { bytes: 96 * len, flops: 0 },
    )?;
    bench.compare(&digests).map(|()| measured)
}
