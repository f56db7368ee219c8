//! Kernels for PyTorch, CuPy and NumPy arrays. Each works in place, on the stream that the caller is using.

mod import;
mod place;
mod tensor;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

fn raise(error: warpsafe::Error) -> PyErr {
    match error {
        warpsafe::Error::Unusable(_) | warpsafe::Error::MatrixSide(_) => {
            PyValueError::new_err(error.to_string())
        }
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

#[pymodule]
mod tensor_kernels {
    use super::*;
    use crate::import::Streams;
    use crate::tensor::Tensor;
    use warpsafe::Launch;
    use warpsafe_examples::{elementwise, tiles};

    // ANCHOR: saxpy
    /// Adds `a * x` to `y`.
    #[pyfunction]
    fn saxpy(a: f32, x: &Bound<PyAny>, y: &Bound<PyAny>) -> PyResult<()> {
        let streams = &mut Streams::default();
        let (x, y) = (Tensor::input("x", x, streams)?, Tensor::output("y", y, streams)?);
        y.expect_shape(x.shape())?;
        let device = y.device_with(&x)?;
        // SAFETY: both are alive during the call, and their library orders their later uses on this stream.
        let (x, mut y) = unsafe { (x.line(device)?, y.line(device)?) };
        device
            .launch(elementwise::saxpy, Launch::Threads(y.len().div_ceil(4)), (a, &x, &mut y))
            .map_err(raise)
    }
    // ANCHOR_END: saxpy

    /// Sets `out` to the transpose of `input`. The rows of either may have gaps between them.
    #[pyfunction]
    fn transpose(input: &Bound<PyAny>, out: &Bound<PyAny>) -> PyResult<()> {
        let streams = &mut Streams::default();
        let (input, out) = (Tensor::input("input", input, streams)?, Tensor::output("out", out, streams)?);
        let device = out.device_with(&input)?;
        // SAFETY: as in `saxpy`.
        let (from, mut to) = unsafe { (input.matrix::<f32>(device)?, out.matrix(device)?) };
        out.expect_shape(&[from.cols() as i64, from.rows() as i64])?;
        device.launch(tiles::transpose, to.tiles(32, 32), (&from, &mut to)).map_err(raise)
    }

    /// Waits for the current stream of `tensor`, and raises the failure of any kernel of ours there.
    #[pyfunction]
    fn synchronize(tensor: &Bound<PyAny>) -> PyResult<()> {
        let device = Tensor::input("tensor", tensor, &mut Streams::default())?.place.device()?;
        tensor.py().detach(|| device.synchronize()).map_err(raise)
    }
}
