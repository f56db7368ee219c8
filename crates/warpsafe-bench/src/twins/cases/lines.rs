//! Kernels that pass once over an array.

use super::*;
use warpsafe_examples::{elementwise, reductions, scan, scatter};

pub fn saxpy(bench: &Bench, len: usize) -> Result<Measured> {
    let (x, mut y) = (bench.random(len, float)?, bench.random(len, float)?);
    let arguments = &[Float(0.5), Buffer(&x.theirs), Buffer(&y.theirs), Size(len)];
    let measured = bench.race(
        |device| device.launch(elementwise::saxpy, Launch::Threads(len), (0.5, &x.ours, &mut y.ours)),
        Twin { name: "saxpy", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 12 * len, flops: 2 * len },
    )?;
    bench.compare(&y).map(|()| measured)
}

pub fn saxpy4(bench: &Bench, len: usize) -> Result<Measured> {
    let (x, mut y) = (bench.random(len, four_floats)?, bench.random(len, four_floats)?);
    let arguments = &[Float(0.5), Buffer(&x.theirs), Buffer(&y.theirs), Size(len)];
    let measured = bench.race(
        |device| device.launch(elementwise::saxpy4, Launch::Threads(len), (0.5, &x.ours, &mut y.ours)),
        Twin { name: "saxpy4", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 48 * len, flops: 8 * len },
    )?;
    bench.compare(&y).map(|()| measured)
}

pub fn sum(bench: &Bench, len: usize) -> Result<Measured> {
    let blocks = 8 * bench.peer.processors;
    let (input, mut sums) = (bench.random(len, float)?, bench.poisoned(blocks)?);
    let arguments = &[Buffer(&input.theirs), Size(len), Buffer(&sums.theirs)];
    let measured = bench.race(
        |device| device.launch(reductions::sum, Launch::Blocks(blocks), (&input.ours, &mut sums.ours)),
        Twin { name: "sum", grid: (blocks, 1), block: 256, arguments },
        Work { bytes: 4 * len, flops: len },
    )?;
    bench.compare(&sums).map(|()| measured)
}

pub fn tree_sum(bench: &Bench, len: usize) -> Result<Measured> {
    let (input, mut sums) = (bench.random(len, float)?, bench.poisoned(len.div_ceil(256))?);
    let arguments = &[Buffer(&input.theirs), Size(len), Buffer(&sums.theirs)];
    let measured = bench.race(
        |device| device.launch(reductions::tree_sum, Launch::Threads(len), (&input.ours, &mut sums.ours)),
        Twin { name: "tree_sum", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 4 * len, flops: len },
    )?;
    bench.compare(&sums).map(|()| measured)
}

pub fn halve_until_small(bench: &Bench, len: usize) -> Result<Measured> {
    let (fresh, mut data) = (bench.random(len, |random| 50.0 * float(random))?, bench.poisoned(len)?);
    let arguments = &[Refill(&data.theirs, Some(&fresh.theirs)), Buffer(&data.theirs)];
    let measured = bench.race(
        |device| {
            device.copy(&fresh.ours, &mut data.ours)?;
            device.launch(reductions::halve_until_small, Launch::Threads(len), (&mut data.ours,))
        },
        Twin { name: "halve_until_small", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 16 * len, flops: 0 },
    )?;
    bench.compare(&data).map(|()| measured)
}

pub fn histogram(bench: &Bench, len: usize) -> Result<Measured> {
    let blocks = 8 * bench.peer.processors;
    let (data, mut total) = (bench.random(len, |random| random.u8(..))?, bench.pair(&[0_u32; 256])?);
    let arguments = &[Buffer(&data.theirs), Size(len), Buffer(&total.theirs)];
    let measured = bench.race(
        |device| device.launch(scatter::histogram, Launch::Blocks(blocks), (&data.ours, &mut total.ours)),
        Twin { name: "histogram", grid: (blocks, 1), block: 256, arguments },
        Work { bytes: len, flops: 0 },
    )?;
    bench.compare(&total).map(|()| measured)
}

pub fn compact(bench: &Bench, len: usize) -> Result<Measured> {
    let (input, mut out, mut count) = (bench.random(len, float)?, bench.poisoned(len)?, bench.poisoned(1)?);
    let arguments = &[
        Refill(&count.theirs, None),
        Buffer(&input.theirs),
        Size(len),
        Buffer(&out.theirs),
        Buffer(&count.theirs),
    ];
    let measured = bench.race(
        |device| {
            device.clear(&mut count.ours)?;
            device.launch(
                scatter::compact,
                Launch::Threads(len),
                (&input.ours, &mut out.ours, &mut count.ours),
            )
        },
        Twin { name: "compact", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 6 * len, flops: 0 },
    )?;
    bench.compare_in_any_order(&out).map(|()| measured)
}

pub fn radix_scatter(bench: &Bench, len: usize) -> Result<Measured> {
    let keys = Vec::from_iter((0..len).map(|_| fastrand::u32(..)));
    let zeros = |keys: &[u32]| keys.iter().filter(|&key| key >> 7 & 1 == 0).count() as u32;
    let advance = |next: &mut [u32; 2], keys: &[u32]| {
        Some(std::mem::replace(next, [next[0] + zeros(keys), next[1] + keys.len() as u32 - zeros(keys)]))
    };
    let starts = bench.pair(&Vec::from_iter(keys.chunks(256).scan([0, zeros(&keys)], advance)))?;
    let (keys, mut out) = (bench.pair(&keys)?, bench.poisoned(len)?);
    let arguments = &[Word(7), Buffer(&keys.theirs), Size(len), Buffer(&starts.theirs), Buffer(&out.theirs)];
    let measured = bench.race(
        |device| {
            device.launch(
                scatter::radix_scatter,
                Launch::Threads(len),
                (7, &keys.ours, &starts.ours, &mut out.ours),
            )
        },
        Twin { name: "radix_scatter", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 8 * len, flops: 0 },
    )?;
    bench.compare(&out).map(|()| measured)
}

pub fn scan(bench: &Bench, len: usize) -> Result<Measured> {
    let (input, mut out) = (bench.random(len, |random| random.u32(..16))?, bench.poisoned(len)?);
    let mut status = bench.poisoned(len.div_ceil(256))?;
    let arguments = &[
        Refill(&status.theirs, None),
        Buffer(&input.theirs),
        Size(len),
        Buffer(&out.theirs),
        Buffer(&status.theirs),
    ];
    let measured = bench.race(
        |device| {
            device.clear(&mut status.ours)?;
            device.launch(scan::scan, Launch::Threads(len), (&input.ours, &mut out.ours, &mut status.ours))
        },
        Twin { name: "scan", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 8 * len, flops: 0 },
    )?;
    bench.compare(&out).map(|()| measured)
}
