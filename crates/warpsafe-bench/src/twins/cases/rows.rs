//! Kernels that give a team to each row. An odd number of rows gets a ragged width too.

use super::*;
use warpsafe_examples::rows;

pub fn softmax_wide(bench: &Bench, rows: usize) -> Result<Measured> {
    let cols = 4096 - rows % 2 * 301;
    let (x, mut y) = (
        bench.random(rows * cols, float)?.matrix(rows, cols)?,
        bench.poisoned(rows * cols)?.matrix(rows, cols)?,
    );
    let arguments = &[Buffer(&x.theirs), Size(rows), Size(cols), Buffer(&y.theirs)];
    let measured = bench.race(
        |device| device.launch(rows::softmax_wide, Launch::Blocks(rows), (&x.ours, &mut y.ours)),
        Twin { name: "softmax_wide", grid: (rows, 1), block: 256, arguments },
        Work { bytes: 8 * rows * cols, flops: 0 },
    )?;
    bench.compare_closely(&y, 1e-7).map(|()| measured)
}

pub fn softmax_narrow(bench: &Bench, rows: usize) -> Result<Measured> {
    let cols = 256 - rows % 2 * 37;
    let (x, mut y) = (
        bench.random(rows * cols, float)?.matrix(rows, cols)?,
        bench.poisoned(rows * cols)?.matrix(rows, cols)?,
    );
    let arguments = &[Buffer(&x.theirs), Size(rows), Size(cols), Buffer(&y.theirs)];
    let measured = bench.race(
        |device| device.launch(rows::softmax_narrow, Launch::Warps(rows), (&x.ours, &mut y.ours)),
        Twin { name: "softmax_narrow", grid: (rows.div_ceil(4), 1), block: 128, arguments },
        Work { bytes: 8 * rows * cols, flops: 0 },
    )?;
    bench.compare_closely(&y, 1e-7).map(|()| measured)
}

pub fn spmv(bench: &Bench, rows: usize) -> Result<Measured> {
    let starts = Vec::from_iter(
        (0..=rows).scan(0, |next, _| Some(std::mem::replace(next, *next + fastrand::u32(0..128)))),
    );
    let (entries, starts) = (starts[rows] as usize, bench.pair(&starts)?);
    let (cols, values) =
        (bench.random(entries, |random| random.u32(..rows as u32))?, bench.random(entries, float)?);
    let (x, mut y) = (bench.random(rows, float)?, bench.poisoned(rows)?);
    let arguments = &[
        Buffer(&starts.theirs),
        Buffer(&cols.theirs),
        Buffer(&values.theirs),
        Buffer(&x.theirs),
        Buffer(&y.theirs),
        Size(rows),
    ];
    let measured = bench.race(
        |device| {
            device.launch(
                rows::spmv,
                Launch::Warps(rows),
                (&starts.ours, &cols.ours, &values.ours, &x.ours, &mut y.ours),
            )
        },
        Twin { name: "spmv", grid: (rows.div_ceil(4), 1), block: 128, arguments },
        Work { bytes: 8 * entries + 12 * rows, flops: 2 * entries },
    )?;
    bench.compare_closely(&y, 0.0).map(|()| measured)
}
