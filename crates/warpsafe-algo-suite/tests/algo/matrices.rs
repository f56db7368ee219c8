//! Transposes, row norms, products and stencils.

use crate::harness::{Random, Result, assert_close, assert_holds};
use crate::{for_cases, poisoned};
use half::bf16;
use std::array::from_fn;
use std::fmt::Debug;
use warpsafe::prelude::*;
use warpsafe_algo::{Algorithms, Real, mapped};

fn matrix<T: DeviceCopy>(
    device: &Device,
    data: &[T],
    (rows, cols): (usize, usize),
) -> Result<Buffer<Matrix<T>>> {
    device.upload(data)?.into_matrix(rows, cols)
}

fn result<T: Bits>(device: &Device, (rows, cols): (usize, usize)) -> Result<Buffer<Matrix<T>>> {
    poisoned(device, rows * cols)?.into_matrix(rows, cols)
}

#[test]
fn transposes_of_any_sides() {
    for_cases(
        &[(0, 3), (1, 1), (1, 200), (64, 128), (65, 131)],
        &[(3001, 2003)],
        |device, algo, random, (rows, cols)| {
            let data = random.many(rows * cols, |random| random.bits() as u32);
            let (input, at) =
                (matrix(device, &data, (rows, cols))?, |i: usize| data[i % rows * cols + i / rows]);
            let (mut out, mut wide) = (result(device, (cols, rows))?, result(device, (cols, rows))?);
            algo.transpose(&input, &mut out)?;
            algo.transpose(mapped(&input, u64::from), &mut wide)?;
            assert_holds(device, &out, (0..data.len()).map(at))?;
            assert_holds(device, &wide, (0..data.len()).map(at).map(u64::from))
        },
    );
}

/// Each size of team, with rows that are aligned and that are not.
const ROWS: &[(usize, usize)] =
    &[(0, 8), (2, 0), (1, 1), (5, 96), (5, 1024), (3, 1001), (2, 3000), (2, 1027), (1, 17_000), (2, 16_385)];

#[test]
fn softmax_takes_large_and_masked_items() {
    for_cases(ROWS, &[(3001, 1024), (200, 50_257)], |device, algo, random, sides| {
        let mut data = random.many(sides.0 * sides.1, |random| 500.0 + 4.0 * random.float());
        data.iter_mut().skip(1).step_by(7).for_each(|item| *item = f32::NEG_INFINITY);
        let mut out = result(device, sides)?;
        algo.softmax(&matrix(device, &data, sides)?, &mut out)?;
        let found = device.download(&out)?;
        for (row, found) in data.chunks(sides.1.max(1)).zip(found.chunks(sides.1.max(1))) {
            let powers = Vec::from_iter(row.iter().map(|&x| (f64::from(x) - 500.0).exp()));
            let sum: f64 = powers.iter().sum();
            assert_close(found, &Vec::from_iter(powers.iter().map(|power| power / sum)), 1e-4 / sum);
        }
        Ok(())
    });
}

#[test]
fn layer_norm_takes_rows_far_from_zero() {
    for_cases(ROWS, &[(3001, 1024)], |device, algo, random, sides| {
        let mut halves =
            |len: usize, mean: f32| random.many(len, |random| bf16::from_f32(mean + random.float()));
        let (data, scale, shift) =
            (halves(sides.0 * sides.1, 30.0), halves(sides.1, 0.0), halves(sides.1, 0.0));
        let mut out = result(device, sides)?;
        algo.layer_norm(
            &matrix(device, &data, sides)?,
            &device.upload(&scale)?,
            &device.upload(&shift)?,
            0.01,
            &mut out,
        )?;
        let expected = data.chunks(sides.1.max(1)).flat_map(|row| {
            let mean = row.iter().map(|x| x.to_f64()).sum::<f64>() / row.len() as f64;
            let variance = row.iter().map(|x| (x.to_f64() - mean).powi(2)).sum::<f64>() / row.len() as f64;
            let normal = row.iter().map(move |x| (x.to_f64() - mean) / (variance + 0.01).sqrt());
            normal.zip(&scale).zip(&shift).map(|((x, scale), shift)| x * scale.to_f64() + shift.to_f64())
        });
        assert_close(
            &Vec::from_iter(device.download(&out)?.into_iter().map(f32::from)),
            &Vec::from_iter(expected),
            0.01,
        );
        Ok(())
    });
}

#[test]
fn products_of_any_sides() {
    let cases = [
        (0, 4, 4),
        (3, 0, 5),
        (1, 1, 1),
        (64, 16, 64),
        (70, 36, 68),
        (65, 33, 67),
        (5, 700, 8),
        (70, 259, 3),
    ];
    for_cases(
        &cases,
        &[(4090, 36, 4092), (1900, 35, 1901), (300, 3001, 200)],
        |device, algo, random, (m, k, n)| {
            let (a, b, mut c) =
                (random.whole_floats(m * k), random.whole_floats(k * n), result(device, (m, n))?);
            algo.matmul(&matrix(device, &a, (m, k))?, &matrix(device, &b, (k, n))?, &mut c)?;
            let element = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
            assert_holds(device, &c, (0..m * n).map(element))
        },
    );
}

fn check_batch<T: Real + PartialEq + Debug, const M: usize, const K: usize, const N: usize>(
    device: &Device,
    algo: &Algorithms,
    random: &mut Random,
    count: usize,
) -> Result {
    let mut whole = || T::from(random.below(33) as f32 - 16.0);
    let a: Vec<[[T; K]; M]> = (0..count).map(|_| from_fn(|_| from_fn(|_| whole()))).collect();
    let b: Vec<[[T; N]; K]> = (0..count).map(|_| from_fn(|_| from_fn(|_| whole()))).collect();
    let mut c = poisoned(device, count)?;
    algo.batched_matmul(&device.upload(&a)?, &device.upload(&b)?, &mut c)?;
    let product = |i: usize| {
        from_fn(|r| from_fn(|col| (0..K).fold(T::default(), |sum, k| sum + a[i][r][k] * b[i][k][col])))
    };
    assert_holds(device, &c, (0..count).map(product))
}

#[test]
fn batches_of_any_shape() {
    for_cases(&[0, 1, 131], &[5003], |device, algo, random, count| {
        check_batch::<f32, 8, 8, 8>(device, algo, random, count)?;
        check_batch::<f32, 4, 7, 6>(device, algo, random, count)?;
        check_batch::<f64, 3, 5, 7>(device, algo, random, count)?;
        check_batch::<f32, 37, 37, 1>(device, algo, random, count.min(9))
    });
}

#[test]
fn a_stencil_gives_what_single_steps_give() {
    // No two cells have the same weight.
    let rule = |cells: [[u32; 3]; 3]| {
        cells.as_flattened().iter().fold(1_u32, |hash, &cell| hash.wrapping_mul(31) ^ cell)
    };
    let cases = [(0, 0, 2), (1, 9, 1), (5, 4, 0), (3, 3, 20), (37, 113, 3), (73, 240, 9)];
    for_cases(&cases, &[(300, 1001, 17), (4099, 4100, 8)], |device, algo, random, (rows, cols, steps)| {
        let mut cells = random.many(rows * cols, |random| random.bits() as u32);
        let mut out = result(device, (rows, cols))?;
        algo.stencil(&matrix(device, &cells, (rows, cols))?, steps, rule, &mut out)?;
        for _ in 0..steps {
            let next = |at: usize| match (1..rows - 1).contains(&(at / cols))
                && (1..cols - 1).contains(&(at % cols))
            {
                true => rule(from_fn(|r| from_fn(|c| cells[at + r * cols + c - cols - 1]))),
                false => cells[at],
            };
            cells = (0..cells.len()).map(next).collect();
        }
        assert_holds(device, &out, cells)
    });
}

#[test]
fn a_rule_sees_only_cells_that_occur() {
    // A cell holds its row, its column and its step.
    let rule = |cells: [[u64; 3]; 3]| {
        let cell = cells[1][1];
        for (r, c) in [(0, 0), (0, 2), (2, 0), (2, 2), (1, 0), (0, 1)] {
            assert!(cells[r][c] >> 8 == (cell >> 8) + ((r as u64) << 16) + c as u64 - 0x1_0001);
            assert!([0, cell as u8].contains(&(cells[r][c] as u8)));
        }
        cell + 1
    };
    for_cases(&[(5, 5, 2), (70, 240, 7), (41, 230, 4)], &[], |device, algo, _, (rows, cols, steps)| {
        let place = |at: usize| ((at / cols + 1) << 24 | (at % cols + 1) << 8) as u64;
        let (cells, mut out) = (Vec::from_iter((0..rows * cols).map(place)), result(device, (rows, cols))?);
        algo.stencil(&matrix(device, &cells, (rows, cols))?, steps, rule, &mut out)?;
        let is_inner =
            |at: usize| (1..rows - 1).contains(&(at / cols)) && (1..cols - 1).contains(&(at % cols));
        assert_holds(
            device,
            &out,
            (0..cells.len()).map(|at| cells[at] + if is_inner(at) { steps as u64 } else { 0 }),
        )
    });
}
