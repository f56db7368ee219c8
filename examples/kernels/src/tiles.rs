//! Kernels that work on a matrix one tile at a time.

use crate::elementwise::{F4, mul_add};
use std::array::from_fn;
use std::mem::swap;
use warpsafe::prelude::*;

/// A padded tile makes both the reads and the writes coalesce. Barriers: 1.
#[kernel]
pub fn transpose(block: Block<256>, input: Global<Matrix<f32>>, out: Output<Matrix<f32>>) {
    let ((top, left), out) = out.tile::<32, 32, _>(block);
    let tile = block.shared::<Tile<f32, 32, 32, 1>>(|(r, c)| input.get_or((left + r, top + c), 0.0));
    let tile = block.sync(&tile);
    out.fill(|(r, c)| tile[(c, r)]);
}

/// `c = a * b`, with a 16 x 16 tile for each block and one element for each thread.
/// Barriers: 2 per step.
#[kernel]
pub fn matmul(block: Block<256>, a: Global<Matrix<f32>>, b: Global<Matrix<f32>>, c: Output<Matrix<f32>>) {
    let ((top, left), c) = c.tile::<16, 16, _>(block);
    let (row, col) = block.thread_2d::<16, 16>();
    let mut sum = 0.0;
    for step in (0..a.cols()).step_by(16) {
        let a = block.shared::<Tile<f32, 16, 16>>(|(r, k)| a.get_or((top + r, step + k), 0.0));
        let b = block.shared::<Tile<f32, 16, 16>>(|(k, c)| b.get_or((step + k, left + c), 0.0));
        let (a, b) = block.sync((&a, &b));
        for k in 0..16 {
            sum += a[(row, k)] * b[(k, col)];
        }
    }
    c.fill(|_| sum);
}

/// `c = a * b`, 128 x 128 for each block and 8 x 8 for each thread. Columns count `F4`s.
/// Barriers: 1 per step.
#[kernel(blocks_per_processor = 2)]
pub fn sgemm(block: Block<256>, a: Global<Matrix<F4>>, b: Global<Matrix<F4>>, c: Output<Matrix<F4>>) {
    let ((top, left), c) = c.tile::<128, 32, _>(block);
    let ((row, col), c) = c.tile::<8, 2, _>(Thread);
    let zero = F4::default();
    let load_a = |step: usize, (r, k)| a.get_or((top + r, 2 * step + k), zero);
    // Even columns first, then odd ones, so that the reads below meet no bank conflict.
    let load_b =
        |step: usize, (k, c): (usize, usize)| b.get_or((8 * step + k, left + c % 16 * 2 + c / 16), zero);
    let stage = || {
        let a = block.shared::<Tile<F4, 128, 2>>(|at| load_a(0, at));
        let b = block.shared::<Tile<F4, 8, 32>>(|at| load_b(0, at));
        (a, b)
    };
    let (mut now, mut next) = (stage(), stage());
    let mut sum = [[zero; 2]; 8];

    for step in 0..a.cols().div_ceil(2) {
        let ((a, b), (next_a, next_b)) = block.sync(((&now.0, &now.1), (&mut next.0, &mut next.1)));
        let ((at_a, mut slot_a), (at_b, mut slot_b)) = (next_a.mine(), next_b.mine());
        let prefetched = (load_a(step + 1, at_a), load_b(step + 1, at_b));
        for quad in 0..2 {
            let a: [F4; 8] = from_fn(|i| a[(row + i, quad)]);
            for k in 0..4 {
                let b: [F4; 2] = from_fn(|j| b[(4 * quad + k, 16 * j + col / 2)]);
                sum = from_fn(|i| from_fn(|j| mul_add(a[i][k], b[j], sum[i][j])));
            }
        }
        (*slot_a, *slot_b) = prefetched;
        swap(&mut now, &mut next);
    }
    c.fill(|(i, j)| sum[i][j]);
}

/// Four Jacobi steps on a 32 x 32 tile, starting from zeros outside the matrix.
/// Barriers: 5.
#[kernel]
pub fn jacobi(block: Block<256>, input: Global<Matrix<f32>>, out: Output<Matrix<f32>>) {
    const STEPS: usize = 4;
    const SIDE: usize = 32 + 2 * STEPS;
    let ((top, left), out) = out.tile::<32, 32, _>(block);
    let mut now = block.shared::<Tile<f32, SIDE, SIDE>>(|(r, c)| {
        input.get_or(((top + r).wrapping_sub(STEPS), (left + c).wrapping_sub(STEPS)), 0.0)
    });
    let mut next = block.shared::<Tile<f32, SIDE, SIDE>>(|_| 0.0);
    for _ in 0..STEPS {
        let (u, new) = block.sync((&now, &mut next));
        new.fill(|(r, c)| match (1..SIDE - 1).contains(&r) && (1..SIDE - 1).contains(&c) {
            true => 0.25 * (u[(r - 1, c)] + u[(r + 1, c)] + u[(r, c - 1)] + u[(r, c + 1)]),
            false => 0.0,
        });
        swap(&mut now, &mut next);
    }
    let u = block.sync(&now);
    out.fill(|(r, c)| u[(r + STEPS, c + STEPS)]);
}
