//! Asynchronous copies, tensor cores, warpgroups and clusters. On a GPU they need an H100.

mod clusters;
mod copies;
mod products;

use crate::harness::Result;
use warpsafe::prelude::*;

fn matrix<T: DeviceCopy>(
    device: &Device,
    rows: usize,
    cols: usize,
    value: impl Fn(usize, usize) -> T,
) -> Result<Buffer<Matrix<T>>> {
    device.upload(&elements(rows, cols, value))?.into_matrix(rows, cols)
}

fn elements<T>(rows: usize, cols: usize, value: impl Fn(usize, usize) -> T) -> Vec<T> {
    (0..rows * cols).map(|i| value(i / cols, i % cols)).collect()
}
