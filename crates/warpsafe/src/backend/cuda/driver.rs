//! Finding the driver, and wording its errors.

use crate::Error;
use cudarc::driver::sys::{self, CUresult::*};
use cudarc::driver::{CudaContext, DriverError};
use std::sync::Arc;

/// Gives [`Error::NoGpu`] only where the GPU is absent, never where it is broken.
pub fn open(index: usize) -> Result<Arc<CudaContext>, Error> {
    // SAFETY: this loads NVIDIA's driver library, as any CUDA program does.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::NoGpu("the CUDA driver (libcuda) is not installed".into()));
    }
    let count = match CudaContext::device_count() {
        Err(DriverError(CUDA_ERROR_NO_DEVICE)) => 0,
        Err(DriverError(CUDA_ERROR_STUB_LIBRARY)) => {
            return Err(Error::NoGpu("libcuda is the toolkit's stub, not a driver".into()));
        }
        count => count.doing("start")? as usize,
    };
    if index >= count {
        return Err(Error::NoGpu(format!("GPU {index} was asked for, but the CUDA driver sees {count}")));
    }
    CudaContext::new(index).doing("open the GPU")
}

/// Another library's stream, which must be on the primary context of a GPU.
///
/// # Safety
///
/// The stream must outlive the result.
pub unsafe fn borrow(stream: sys::CUstream) -> Result<Arc<cudarc::driver::CudaStream>, Error> {
    const ACTION: &str = "use the stream";
    let (mut owner, mut index) = (std::ptr::null_mut(), 0);
    // SAFETY: the stream is alive, and so is its context.
    unsafe {
        sys::cuStreamGetCtx(stream, &mut owner).result().doing(ACTION)?;
        sys::cuCtxSetCurrent(owner).result().doing(ACTION)?;
        sys::cuCtxGetDevice(&mut index).result().doing(ACTION)?;
    }
    let context = open(index as usize)?;
    if context.cu_ctx() != owner {
        // SAFETY: as above.
        unsafe { sys::cuCtxSetCurrent(owner) }.result().doing(ACTION)?;
        let cause =
            "it is not on the GPU's primary context, which `cust::context::Context::new` gives".into();
        return Err(Error::Driver { action: ACTION, cause });
    }
    // SAFETY: passed on to the caller.
    Ok(unsafe { context.wrap_borrowed_stream(stream) })
}

/// Says what a driver call was for.
pub trait Doing<T> {
    fn doing(self, action: &'static str) -> Result<T, Error>;
}

impl<T> Doing<T> for Result<T, DriverError> {
    fn doing(self, action: &'static str) -> Result<T, Error> {
        self.map_err(|error| match error.0 {
            CUDA_ERROR_LAUNCH_FAILED => Error::Lost,
            code => {
                let description = error.error_string().unwrap_or_default().to_string_lossy();
                Error::Driver { action, cause: format!("{description} ({code:?})") }
            }
        })
    }
}
