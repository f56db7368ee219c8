//! Every kernel of the gallery against a reference on the host, at ragged sizes.

use crate::harness::*;
use std::f64::consts::TAU;
use warpsafe::prelude::*;
use warpsafe_examples::elementwise::F4;
use warpsafe_examples::{butterflies, elementwise, reductions, rows, scan, scatter, tiles};

const LENGTHS: [usize; 6] = [1, 33, 256, 257, 513, 1300];
const SHAPES: [(usize, usize); 6] = [(1, 1), (1, 70), (5, 257), (32, 32), (33, 31), (67, 33)];

/// Runs `test` on each device for each size, with the same random numbers on both devices.
fn sweep<S: Copy + std::fmt::Debug>(sizes: &[S], test: impl Fn(&Device, S, &mut Random) -> Result) {
    on_each_device(|device| {
        sizes.iter().zip(1..).try_for_each(|(&size, seed)| {
            println!("size {size:?}");
            test(device, size, &mut Random(seed))
        })
    });
}

fn matrix<T: DeviceCopy>(device: &Device, data: &[T], rows: usize) -> Result<Buffer<Matrix<T>>> {
    device.upload(data)?.into_matrix(rows, data.len() / rows)
}

/// An output in which any element that the kernel misses compares unequal.
fn blank(device: &Device, rows: usize, cols: usize) -> Result<Buffer<Matrix<f32>>> {
    matrix(device, &vec![f32::NAN; rows * cols], rows)
}

fn quads(floats: &[f32]) -> Vec<F4> {
    floats.as_chunks().0.iter().copied().map(F4::new).collect()
}

fn running_sums(values: impl IntoIterator<Item = u32>) -> Vec<u32> {
    values.into_iter().scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value))).collect()
}

#[test]
fn saxpy() {
    sweep(&LENGTHS, |device, len, random| {
        let (x, y) = (random.floats(len), random.floats(len));
        for size in [Launch::Threads(len), Launch::Blocks(1)] {
            let mut out = device.upload(&y)?;
            device.launch(elementwise::saxpy, size, (1.7, &device.upload(&x)?, &mut out))?;
            assert_holds(device, &out, (0..len).map(|i| y[i] + 1.7 * x[i]))?;
        }
        Ok(())
    });
}

#[test]
fn saxpy4() {
    sweep(&LENGTHS, |device, len, random| {
        let (x, y) = (random.floats(4 * len), random.floats(4 * len));
        let (input, mut out) = (device.upload(&quads(&x))?, device.upload(&quads(&y))?);
        device.launch(elementwise::saxpy4, Launch::Blocks(2), (1.7, &input, &mut out))?;
        assert_holds(device, &out, quads(&Vec::from_iter((0..4 * len).map(|i| x[i].mul_add(1.7, y[i])))))
    });
}

#[test]
fn tree_sum() {
    sweep(&LENGTHS, |device, len, random| {
        let (input, mut sums) = (random.whole_floats(len), device.zeros(len.div_ceil(256))?);
        device.launch(reductions::tree_sum, Launch::Threads(len), (&device.upload(&input)?, &mut sums))?;
        assert_holds(device, &sums, input.chunks(256).map(|chunk| chunk.iter().sum()))
    });
}

#[test]
fn sum() {
    sweep(&LENGTHS, |device, len, random| {
        let (input, mut sums) = (random.whole_floats(len), device.upload(&[f32::NAN; 2])?);
        device.launch(reductions::sum, Launch::Blocks(2), (&device.upload(&input)?, &mut sums))?;
        assert_holds(
            device,
            &sums,
            (0..2).map(|block| input.chunks(256).skip(block).step_by(2).flatten().sum()),
        )
    });
}

#[test]
fn halve_until_small() {
    sweep(&[1, 2, 4], |device, blocks, random| {
        let mut values =
            Vec::from_iter((0..256 * blocks).map(|i| random.float() * [90.0, 0.9, 5.0][i / 256 % 3]));
        let mut data = device.upload(&values)?;
        device.launch(reductions::halve_until_small, Launch::Blocks(blocks), (&mut data,))?;
        for chunk in values.chunks_mut(256) {
            while chunk.iter().any(|x| x.abs() > 1.0) {
                chunk.iter_mut().for_each(|x| *x /= 2.0);
            }
        }
        assert_holds(device, &data, values)
    });
}

#[test]
fn softmax() {
    sweep(&SHAPES, |device, (height, width), random| {
        let x = random.many(height * width, |random| 100.0 + 4.0 * random.float());
        let exp = |&x: &f32| f64::from(x).exp();
        let expected = Vec::from_iter(x.chunks(width).flat_map(|row| {
            let sum: f64 = row.iter().map(exp).sum();
            row.iter().map(move |x| exp(x) / sum)
        }));
        let x = matrix(device, &x, height)?;
        let (mut wide, mut narrow) = (blank(device, height, width)?, blank(device, height, width)?);
        device.launch(rows::softmax_wide, Launch::Blocks(height), (&x, &mut wide))?;
        device.launch(rows::softmax_narrow, Launch::Warps(height), (&x, &mut narrow))?;
        assert_close(&device.download(&wide)?, &expected, 1e-6);
        assert_close(&device.download(&narrow)?, &expected, 1e-6);
        Ok(())
    });
}

#[test]
fn spmv() {
    sweep(&[1, 4, 5, 67], |device, height, random| {
        let lengths = (0..=height).map(|row| if row % 4 == 2 { 0 } else { 1 + random.below(70) });
        let starts = running_sums(lengths);
        let cols = random.many(starts[height] as usize, |random| random.below(50));
        let (values, x) = (random.whole_floats(cols.len()), random.whole_floats(50));
        let mut y = device.upload(&vec![f32::NAN; height])?;
        let a = (device.upload(&starts)?, device.upload(&cols)?, device.upload(&values)?);
        device.launch(rows::spmv, Launch::Warps(height), (&a.0, &a.1, &a.2, &device.upload(&x)?, &mut y))?;
        let term = |k: u32| values[k as usize] * x[cols[k as usize] as usize];
        assert_holds(device, &y, starts.windows(2).map(|row| (row[0]..row[1]).map(term).sum()))
    });
}

#[test]
fn scan() {
    // The last size makes the look-back take more than one round of 32 blocks.
    sweep(&[1, 33, 256, 257, 1300, 9000], |device, len, random| {
        let input = random.many(len, |random| random.below(1000));
        let (mut out, mut status) = (device.zeros(len)?, device.zeros(len.div_ceil(256))?);
        device.launch(scan::scan, Launch::Threads(len), (&device.upload(&input)?, &mut out, &mut status))?;
        assert_holds(device, &out, running_sums(input))
    });
}

#[test]
fn histogram() {
    sweep(&LENGTHS, |device, len, random| {
        let (bytes, mut total) = (random.many(len, |random| random.bits() as u8), device.upload(&[5; 256])?);
        device.launch(scatter::histogram, Launch::Blocks(3), (&device.upload(&bytes)?, &mut total))?;
        let count = |bin: u8| bytes.iter().filter(|&&byte| byte == bin).count() as u32;
        assert_holds(device, &total, (0..=255).map(|bin| 5 + count(bin)))
    });
}

#[test]
fn compact() {
    sweep(&LENGTHS, |device, len, random| {
        let (mut input, mut out, mut kept) = (random.floats(len), device.zeros(len)?, device.zeros(1)?);
        device.launch(
            scatter::compact,
            Launch::Threads(len),
            (&device.upload(&input)?, &mut out, &mut kept),
        )?;
        input.retain(|&x| x > 0.0);
        assert_holds(device, &kept, [input.len() as u32])?;
        let mut out = device.download(&out)?;
        out[..input.len()].sort_by(f32::total_cmp);
        input.sort_by(f32::total_cmp);
        input.resize(len, 0.0);
        assert_same(&out, &input);
        Ok(())
    });
}

#[test]
fn radix_scatter() {
    sweep(&LENGTHS, |device, len, random| {
        let (mut keys, bit) = (random.many(len, |random| random.bits() as u32), random.below(32));
        let count = |keys: &[u32], digit| keys.iter().filter(|&key| key >> bit & 1 == digit).count() as u32;
        let starts =
            (0..len).step_by(256).map(|i| [count(&keys[..i], 0), count(&keys, 0) + count(&keys[..i], 1)]);
        let (starts, mut out) = (device.upload(&Vec::from_iter(starts))?, device.zeros(len)?);
        let arguments = (bit, &device.upload(&keys)?, &starts, &mut out);
        device.launch(scatter::radix_scatter, Launch::Threads(len), arguments)?;
        keys.sort_by_key(|key| key >> bit & 1);
        assert_holds(device, &out, keys)
    });
}

#[test]
fn bitonic_sort() {
    sweep(&LENGTHS, |device, len, random| {
        let mut keys = random.many(len, |random| random.bits() as u32);
        let mut data = device.upload(&keys)?;
        device.launch(butterflies::bitonic_sort, Launch::Blocks(len.div_ceil(512)), (&mut data,))?;
        keys.chunks_mut(512).for_each(<[u32]>::sort);
        assert_holds(device, &data, keys)
    });
}

#[test]
fn bitonic_steps_make_a_sort() {
    sweep(&[1, 6, 11], |device, levels, random| {
        let mut keys = random.many(1 << levels, |random| random.bits() as u32);
        let mut data = device.upload(&keys)?;
        for level in 1..=levels {
            for step in (0..level).rev() {
                let arguments = (&mut data, 1_usize << level, 1_usize << step);
                device.launch(butterflies::bitonic_step, Launch::Blocks(3), arguments)?;
            }
        }
        keys.sort();
        assert_holds(device, &data, keys)
    });
}

#[test]
fn fft() {
    let roots = Vec::from_iter((0..512).map(|k| (-TAU * f64::from(k) / 512.0).sin_cos()));
    sweep(&[1, 512, 513, 700], |device, len, random| {
        let signal = random.many(len, |random| [random.float(), random.float()]);
        let twiddles = Vec::from_iter(roots[..256].iter().map(|&(sin, cos)| [cos as f32, sin as f32]));
        let (twiddles, mut data) = (device.upload(&twiddles)?, device.upload(&signal)?);
        device.launch(butterflies::fft, Launch::Blocks(len.div_ceil(512)), (&twiddles, &mut data))?;
        let mut expected = vec![[0.0; 2]; len];
        for (k, sum) in expected.iter_mut().enumerate() {
            for (n, x) in signal.iter().skip(k / 512 * 512).take(512).enumerate() {
                let ((sin, cos), [re, im]) = (roots[k * n % 512], x.map(f64::from));
                *sum = [sum[0] + re * cos - im * sin, sum[1] + re * sin + im * cos];
            }
        }
        assert_close(device.download(&data)?.as_flattened(), expected.as_flattened(), 1e-4);
        Ok(())
    });
}

#[test]
fn transpose() {
    sweep(&SHAPES, |device, (rows, cols), random| {
        let (input, mut out) = (random.floats(rows * cols), blank(device, cols, rows)?);
        device.launch(tiles::transpose, out.tiles(32, 32), (&matrix(device, &input, rows)?, &mut out))?;
        assert_holds(device, &out, (0..rows * cols).map(|i| input[i % rows * cols + i / rows]))
    });
}

fn product(a: &[f32], b: &[f32], inner: usize) -> Vec<f32> {
    let cols = b.len() / inner;
    let dot = |row: &[f32], col: usize| (0..inner).map(|k| row[k] * b[k * cols + col]).sum();
    a.chunks(inner).flat_map(|row| (0..cols).map(move |col| dot(row, col))).collect()
}

#[test]
fn matmul() {
    sweep(&[(1, 1, 1), (16, 16, 16), (17, 17, 17), (20, 50, 35)], |device, (rows, inner, cols), random| {
        let (a, b) = (random.whole_floats(rows * inner), random.whole_floats(inner * cols));
        let (left, right) = (matrix(device, &a, rows)?, matrix(device, &b, inner)?);
        let mut c = blank(device, rows, cols)?;
        device.launch(tiles::matmul, c.tiles(16, 16), (&left, &right, &mut c))?;
        assert_holds(device, &c, product(&a, &b, inner))
    });
}

#[test]
fn sgemm() {
    sweep(
        &[(1, 4, 4), (128, 8, 128), (129, 12, 132), (37, 28, 20)],
        |device, (rows, inner, cols), random| {
            let (a, b) = (random.whole_floats(rows * inner), random.whole_floats(inner * cols));
            let (left, right) = (matrix(device, &quads(&a), rows)?, matrix(device, &quads(&b), inner)?);
            let mut c = matrix(device, &vec![F4::splat(f32::NAN); rows * cols / 4], rows)?;
            device.launch(tiles::sgemm, c.tiles(128, 32), (&left, &right, &mut c))?;
            assert_holds(device, &c, quads(&product(&a, &b, inner)))
        },
    );
}

#[test]
fn jacobi() {
    /// The value at a point of the unbounded plane, after `steps`.
    fn after(steps: u32, r: isize, c: isize, start: &impl Fn(isize, isize) -> f32) -> f32 {
        let Some(steps) = steps.checked_sub(1) else { return start(r, c) };
        let neighbours = [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)];
        neighbours.iter().map(|&(r, c)| after(steps, r, c, start)).sum::<f32>() / 4.0
    }
    sweep(&[(1, 1), (32, 32), (33, 35), (3, 70)], |device, (rows, cols), random| {
        let (input, mut out) = (random.whole_floats(rows * cols), blank(device, rows, cols)?);
        device.launch(tiles::jacobi, out.tiles(32, 32), (&matrix(device, &input, rows)?, &mut out))?;
        let (rows, cols) = (rows as isize, cols as isize);
        let is_inside = |r, c| (0..rows).contains(&r) && (0..cols).contains(&c);
        let start = |r, c| if is_inside(r, c) { input[(r * cols + c) as usize] } else { 0.0 };
        assert_holds(device, &out, (0..rows * cols).map(|i| after(4, i / cols, i % cols, &start)))
    });
}
