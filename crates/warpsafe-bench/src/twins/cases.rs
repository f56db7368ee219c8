//! The data and the launches of each pair of twins.

use super::pair::Argument::{Buffer, Size};
use super::pair::{Bench, Measured, Twin, Work};
use crate::Result;
use fastrand::Rng;
use warpsafe::{Launch, Vec4};
use warpsafe_examples::{reductions, tiles};

type Case = fn(&Bench, usize) -> Result<Measured>;

/// Each at a small, a large and a ragged size.
pub const ALL: &[(&str, [usize; 3], Case)] = &[
    ("sum", [1 << 20, 1 << 27, 50_000_017], sum),
    ("transpose", [1024, 8192, 5003], transpose),
    ("sgemm", [512, 4096, 3004], sgemm),
];

fn float(random: &mut Rng) -> f32 {
    random.f32() * 2.0 - 1.0
}

fn four_floats(random: &mut Rng) -> Vec4<f32> {
    Vec4::from_fn(|_| float(random))
}

fn sum(bench: &Bench, len: usize) -> Result<Measured> {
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

fn transpose(bench: &Bench, side: usize) -> Result<Measured> {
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

fn sgemm(bench: &Bench, side: usize) -> Result<Measured> {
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
