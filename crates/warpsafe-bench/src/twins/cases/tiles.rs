//! Kernels on square matrices.

use super::*;
use warpsafe_examples::{compute, tiles};

pub fn transpose(bench: &Bench, side: usize) -> Result<Measured> {
    let input = bench.random(side * side, float)?.matrix(side, side)?;
    let mut out = bench.poisoned(side * side)?.matrix(side, side)?;
    let arguments = &[Buffer(&input.theirs), Size(side), Size(side), Buffer(&out.theirs)];
    let measured = bench.race(
        |device| device.launch(tiles::transpose, out.ours.tiles(32, 32), (&input.ours, &mut out.ours)),
        Twin { name: "transpose", grid: (side.div_ceil(32), side.div_ceil(32)), block: 256, arguments },
        Work { bytes: 8 * side * side, flops: 0 },
    )?;
    bench.compare(&out).map(|()| measured)
}

pub fn sgemm(bench: &Bench, side: usize) -> Result<Measured> {
    let (quads, len) = (side / 4, side * side / 4);
    let (a, b) = (
        bench.random(len, four_floats)?.matrix(side, quads)?,
        bench.random(len, four_floats)?.matrix(side, quads)?,
    );
    let mut c = bench.poisoned(len)?.matrix(side, quads)?;
    let arguments =
        &[Buffer(&a.theirs), Buffer(&b.theirs), Buffer(&c.theirs), Size(side), Size(quads), Size(quads)];
    let measured = bench.race(
        |device| device.launch(tiles::sgemm, c.ours.tiles(128, 32), (&a.ours, &b.ours, &mut c.ours)),
        Twin { name: "sgemm", grid: (quads.div_ceil(32), side.div_ceil(128)), block: 256, arguments },
        Work { bytes: 12 * side * side, flops: 2 * side.pow(3) },
    )?;
    bench.compare(&c).map(|()| measured)
}

pub fn jacobi(bench: &Bench, side: usize) -> Result<Measured> {
    let input = bench.random(side * side, float)?.matrix(side, side)?;
    let mut out = bench.poisoned(side * side)?.matrix(side, side)?;
    let arguments = &[Buffer(&input.theirs), Size(side), Buffer(&out.theirs)];
    let measured = bench.race(
        |device| device.launch(tiles::jacobi, out.ours.tiles(32, 32), (&input.ours, &mut out.ours)),
        Twin { name: "jacobi", grid: (side.div_ceil(32), side.div_ceil(32)), block: 256, arguments },
        Work { bytes: 8 * side * side, flops: 16 * side * side },
    )?;
    bench.compare(&out).map(|()| measured)
}

pub fn convolve(bench: &Bench, side: usize) -> Result<Measured> {
    let input = bench.random(side * side, float)?.matrix(side, side)?;
    let mut out = bench.poisoned(side * side)?.matrix(side, side)?;
    let filter: compute::Filter = from_fn(|i| from_fn(|j| (i * 5 + j) as f32 / 300.0));
    let arguments = &[Filter(&filter), Buffer(&input.theirs), Size(side), Buffer(&out.theirs)];
    let measured = bench.race(
        |device| {
            device.launch(compute::convolve, out.ours.tiles(32, 32), (&filter, &input.ours, &mut out.ours))
        },
        Twin { name: "convolve", grid: (side.div_ceil(32), side.div_ceil(32)), block: 256, arguments },
        Work { bytes: 8 * side * side, flops: 50 * side * side },
    )?;
    bench.compare(&out).map(|()| measured)
}

pub fn mandelbrot(bench: &Bench, side: usize) -> Result<Measured> {
    let mut out = bench.poisoned(side * side)?.matrix(side, side)?;
    let arguments = &[Word(500), Size(side), Buffer(&out.theirs)];
    let measured = bench.race(
        |device| device.launch(compute::mandelbrot, out.ours.tiles(8, 32), (500, &mut out.ours)),
        Twin { name: "mandelbrot", grid: (side.div_ceil(32), side.div_ceil(8)), block: 256, arguments },
        Work { bytes: 4 * side * side, flops: 0 },
    )?;
    bench.compare(&out).map(|()| measured)
}
