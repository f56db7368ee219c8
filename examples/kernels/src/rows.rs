//! Kernels that give each row to a warp or to a block.

use crate::reductions::{block_reduce, warp_reduce};
use warpsafe::prelude::*;

/// A team that can combine one value from each of its threads.
pub trait Reduce: Team<Index = usize> + Within<Grid> {
    /// Every thread gets the result. `op` must be commutative.
    fn reduce(self, value: f32, op: impl Fn(f32, f32) -> f32) -> f32;
}

impl Reduce for Warp {
    fn reduce(self, value: f32, op: impl Fn(f32, f32) -> f32) -> f32 {
        warp_reduce(self, value, op)
    }
}

impl<const N: usize> Reduce for Block<N> {
    fn reduce(self, value: f32, op: impl Fn(f32, f32) -> f32) -> f32 {
        block_reduce(self, value, op)
    }
}

fn softmax(team: impl Reduce, x: Global<Matrix<f32>>, y: Output<Matrix<f32>>) {
    let (row, y) = y.row(team);
    let values = || x.row(row).each(team).map(|(_, x)| x);
    let max = team.reduce(values().fold(f32::MIN, f32::max), f32::max);
    let sum = team.reduce(values().map(|x| (x - max).exp()).sum(), |a, b| a + b);
    for (x, (_, mut y)) in values().zip(y.each()) {
        *y = (x - max).exp() / sum;
    }
}

/// One block for each row. Barriers: 2.
#[kernel]
pub fn softmax_wide(block: Block<256>, x: Global<Matrix<f32>>, y: Output<Matrix<f32>>) {
    softmax(block, x, y);
}

/// One warp for each row. Barriers: 0.
#[kernel]
pub fn softmax_narrow(block: Block<128>, x: Global<Matrix<f32>>, y: Output<Matrix<f32>>) {
    softmax(block.warp(), x, y);
}

/// CSR `y = A x`, one warp for each row. Barriers: 0.
#[kernel]
pub fn spmv(
    block: Block<128>,
    starts: Global<[u32]>,
    cols: Global<[u32]>,
    values: Global<[f32]>,
    x: Global<[f32]>,
    y: Output<[f32]>,
) {
    let warp = block.warp();
    let (row, y) = y.chunk(warp, 1);
    let end = starts.get_or(row + 1, 0) as usize;
    let span = end.min(starts.get_or(row, 0) as usize)..end;
    let entries = cols.slice(span.clone()).each(warp).zip(values.slice(span).each(warp));
    let sum = entries.map(|((_, col), (_, value))| value * x[col as usize]).sum();
    let sum = warp_reduce(warp, sum, |a: f32, b| a + b);
    y.fill(|_| sum);
}
