//! Transposes, row norms, products and stencils.

use super::data::{Element, Source, Spread, recycled};
use super::race::{Bench, Measured, Rivals};
use crate::Result;
use warpsafe::prelude::*;
use warpsafe_algo::{Float, Real};

pub fn matrix<T: Element>(bench: &Bench, rows: usize, cols: usize) -> Result<Buffer<Matrix<T>>> {
    Ok(bench.random(rows * cols)?.into_matrix(rows, cols)?)
}

pub fn transpose<T: Element>(bench: &Bench, rows: usize, cols: usize) -> Result<Measured> {
    let (input, mut ours, theirs) =
        (matrix::<T>(bench, rows, cols)?, matrix(bench, cols, rows)?, bench.random(rows * cols)?);
    let measured = bench.race(
        || bench.algo.transpose(&input, &mut ours),
        Rivals {
            functions: &[("cuBLAS", "transpose")],
            element: T::NAME,
            arguments: &[input.address(), theirs.address(), rows as u64, cols as u64],
            torch: Some(("transpose", &[rows, cols])),
            bytes: 2 * input.len() * size_of::<T>(),
            ..Rivals::default()
        },
    )?;
    bench.compare::<T>(&recycled(ours)?, &theirs, 0.0).map(|()| measured)
}

pub fn softmax<T: Element + Float>(bench: &Bench, rows: usize, cols: usize) -> Result<Measured> {
    let reference = |row: &[f64]| {
        let sum: f64 = row.iter().map(|x| x.exp()).sum();
        row.iter().map(|x| x.exp() / sum).collect()
    };
    by_row::<T>(bench, ("softmax", [rows, cols]), |input, out| bench.algo.softmax(input, out), reference)
}

pub fn layer_norm<T: Element + Float>(bench: &Bench, rows: usize, cols: usize) -> Result<Measured> {
    let (scale, shift) = (bench.random::<T>(cols)?, bench.random::<T>(cols)?);
    let factors = (bench.device.download(&scale)?, bench.device.download(&shift)?);
    let reference = |row: &[f64]| {
        let mean = row.iter().sum::<f64>() / cols as f64;
        let deviation = (row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / cols as f64 + 1e-5).sqrt();
        (0..cols).map(|i| (row[i] - mean) / deviation * factors.0[i].real() + factors.1[i].real()).collect()
    };
    let ours = |input: &_, out: &mut _| bench.algo.layer_norm(input, &scale, &shift, 1e-5.into(), out);
    by_row::<T>(bench, ("layer_norm", [rows, cols]), ours, reference)
}

/// Only PyTorch has these, so the host checks the last row.
fn by_row<T: Element>(
    bench: &Bench,
    (operation, [rows, cols]): (&'static str, [usize; 2]),
    ours: impl Fn(&Buffer<Matrix<T>>, &mut Buffer<Matrix<T>>) -> std::result::Result<(), warpsafe::Error>,
    reference: impl Fn(&[f64]) -> Vec<f64>,
) -> Result<Measured> {
    let source = Source::new(Spread::Uniform, cols);
    let (input, mut out) =
        (bench.made(rows * cols, source)?.into_matrix(rows, cols)?, matrix(bench, rows, cols)?);
    let measured = bench.race(
        || ours(&input, &mut out),
        Rivals {
            element: T::NAME,
            torch: Some((operation, &[rows, cols])),
            bytes: 2 * input.len() * size_of::<T>(),
            ..Rivals::default()
        },
    )?;
    let last = input.len() - cols..input.len();
    let expected = reference(&Vec::from_iter(last.clone().map(|i| source.element::<T>(i).real())));
    let tolerance = expected.iter().fold(0.0, |most, x| x.abs().max(most)) / 128.0;
    match bench.device.download(&out)?[last]
        .iter()
        .zip(expected)
        .all(|(x, y)| (x.real() - y).abs() <= tolerance)
    {
        true => Ok(measured),
        false => Err("the last row is wrong".into()),
    }
}

pub fn matmul(bench: &Bench, side: usize) -> Result<Measured> {
    let (a, b, mut ours) =
        (matrix(bench, side, side)?, matrix(bench, side, side)?, matrix(bench, side, side)?);
    let theirs = bench.random::<f32>(side * side)?;
    let measured = bench.race(
        || bench.algo.matmul(&a, &b, &mut ours),
        Rivals {
            functions: &[("cuBLAS", "matmul")],
            element: "f32",
            arguments: &[a.address(), b.address(), theirs.address(), side as u64],
            torch: Some(("matmul", &[side, side])),
            bytes: 3 * a.len() * size_of::<f32>(),
            flops: 2 * side.pow(3),
            waits: false,
        },
    )?;
    bench.compare(&recycled(ours)?, &theirs, 1e-6 * side as f64).map(|()| measured)
}

pub fn batched<T: Element + Real, const N: usize>(bench: &Bench, count: usize) -> Result<Measured> {
    let batch = || recycled::<[[T; N]; N], _>(bench.random::<T>(count * N * N)?);
    let (a, b, mut ours, theirs) = (batch()?, batch()?, batch()?, bench.random::<T>(count * N * N)?);
    let measured = bench.race(
        || bench.algo.batched_matmul(&a, &b, &mut ours),
        Rivals {
            functions: &[("cuBLAS", "batched")],
            element: T::NAME,
            arguments: &[a.address(), b.address(), theirs.address(), N as u64, count as u64],
            torch: Some(("matmul", &[count, N, N])),
            bytes: 3 * theirs.len() * size_of::<T>(),
            flops: 2 * count * N.pow(3),
            waits: false,
        },
    )?;
    bench.compare(&recycled(ours)?, &theirs, 1e-5).map(|()| measured)
}

pub fn stencil<T: Element + Real>(bench: &Bench, [rows, cols, steps]: [usize; 3]) -> Result<Measured> {
    let (input, mut ours, theirs) =
        (matrix::<T>(bench, rows, cols)?, matrix(bench, rows, cols)?, bench.random(rows * cols)?);
    let rule = |[[_, up, _], [left, cell, right], [_, down, _]]: [[T; 3]; 3]| {
        T::from(0.2) * (cell + up + down + left + right)
    };
    let measured = bench.race(
        || bench.algo.stencil(&input, steps, rule, &mut ours),
        Rivals {
            functions: &[("CUDA C++", "stencil")],
            element: T::NAME,
            arguments: &[input.address(), theirs.address(), rows as u64, cols as u64, steps as u64],
            torch: Some(("stencil", &[rows, cols, steps])),
            bytes: 2 * input.len() * size_of::<T>(),
            ..Rivals::default()
        },
    )?;
    bench.compare::<T>(&recycled(ours)?, &theirs, 0.0).map(|()| measured)
}
