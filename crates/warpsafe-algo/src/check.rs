//! The errors for arguments that do not fit.

use crate::Result;
use warpsafe::Error;
use warpsafe::prelude::*;

pub fn refuse<T>(name: &'static str, problem: String) -> Result<T> {
    Err(Error::Argument { name, problem })
}

/// `name` must have one element for each of the `needed` of `other`.
pub fn length<T>(name: &'static str, buffer: &Buffer<[T]>, needed: usize, other: &str) -> Result {
    match buffer.len() {
        len if len == needed => Ok(()),
        len => {
            refuse(name, format!("has {len} elements, but needs one for each of the {needed} of `{other}`"))
        }
    }
}

pub fn sides<T>(name: &'static str, matrix: &Buffer<Matrix<T>>, (rows, cols): (usize, usize)) -> Result {
    if (matrix.rows(), matrix.cols()) == (rows, cols) {
        return Ok(());
    }
    refuse(name, format!("is {} x {}, but must be {rows} x {cols}", matrix.rows(), matrix.cols()))
}
