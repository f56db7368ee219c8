//! Finding the driver, entering its contexts, and wording its errors.

use crate::{Error, Properties};
use cudarc::driver::sys::{self, CUdevice_attribute::*, CUresult::*};
use cudarc::driver::{DriverError, result};
use std::ptr::null_mut;

pub fn count() -> Result<usize, Error> {
    match start() {
        Err(Error::NoGpu(_)) => Ok(0),
        count => count,
    }
}

/// The number of GPUs. It gives [`Error::NoGpu`] only where the driver is absent, never where it is broken.
fn start() -> Result<usize, Error> {
    // SAFETY: this loads NVIDIA's driver library, as any CUDA program does.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::NoGpu("the CUDA driver (libcuda) is not installed".into()));
    }
    match result::init().and_then(|()| result::device::get_count()) {
        Err(DriverError(CUDA_ERROR_NO_DEVICE)) => Ok(0),
        Err(DriverError(CUDA_ERROR_STUB_LIBRARY)) => {
            Err(Error::NoGpu("libcuda is the toolkit's stub, not a driver".into()))
        }
        count => Ok(count.doing("start")? as usize),
    }
}

/// A GPU's primary context, which CUDA's runtime and most libraries use.
pub struct Context {
    handle: sys::CUcontext,
    device: sys::CUdevice,
    pub properties: Properties,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn open(index: usize) -> Result<Self, Error> {
        let count = start()?;
        if index >= count {
            return Err(Error::NoGpu(format!("GPU {index} was asked for, but the CUDA driver sees {count}")));
        }
        let device = result::device::get(index as i32).doing("open the GPU")?;
        let properties = describe(device, index).doing("query the GPU")?;
        // SAFETY: the device exists.
        let handle = unsafe { result::primary_ctx::retain(device) }.doing("open the GPU")?;
        Ok(Self { handle, device, properties })
    }

    /// That of the GPU which `stream` is on.
    ///
    /// # Safety
    ///
    /// The stream must be alive.
    pub unsafe fn of(stream: sys::CUstream) -> Result<Self, Error> {
        start()?;
        let mut index = 0;
        // SAFETY: passed on to the caller.
        let _entered = Entered::new(unsafe { owner_of(stream) }?)?;
        // SAFETY: a context is current.
        unsafe { sys::cuCtxGetDevice(&mut index) }.result().doing(BORROWING)?;
        Self::open(index as usize)
    }

    /// # Safety
    ///
    /// The stream must be alive.
    pub unsafe fn expect_owner_of(&self, stream: sys::CUstream) -> Result<(), Error> {
        const PER_THREAD: usize = 2;
        let _entered = self.enter()?;
        // SAFETY: passed on to the caller.
        let cause = if unsafe { owner_of(stream) }? != self.handle {
            "it is not on this GPU's primary context, which CUDA's runtime, cudarc and `cust::context::Context::new` use"
        } else if stream.addr() == PER_THREAD {
            "the per-thread default stream is another stream in each host thread. Create a stream"
        } else {
            return Ok(());
        };
        Err(Error::Driver { action: BORROWING, cause: cause.into() })
    }

    #[inline]
    pub fn enter(&self) -> Result<Entered, Error> {
        Entered::new(self.handle)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it was retained once.
        _ = unsafe { result::primary_ctx::release(self.device) };
    }
}

const BORROWING: &str = "use the stream";

/// For a default stream, it is the current context.
unsafe fn owner_of(stream: sys::CUstream) -> Result<sys::CUcontext, Error> {
    let mut owner = null_mut();
    // SAFETY: passed on to the caller.
    unsafe { sys::cuStreamGetCtx(stream, &mut owner) }.result().doing(BORROWING).map(|()| owner)
}

fn describe(device: sys::CUdevice, index: usize) -> Result<Properties, DriverError> {
    // SAFETY: the device exists.
    let get = |which| unsafe { result::device::get_attribute(device, which) }.map(|value| value as usize);
    let major = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    Ok(Properties {
        name: format!("{} (GPU {index}, sm_{major}{minor})", result::device::get_name(device)?),
        compute_capability: Some((major as u32, minor as u32)),
        processors: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        threads_per_processor: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
        max_shared_bytes: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
        cache_bytes: get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
        // SAFETY: the device exists.
        memory_bytes: Some(unsafe { result::device::total_mem(device) }?),
    })
}

/// Keeps a context current. If the thread had another, it gets it back, since other libraries take that for the
/// choice of a GPU.
pub struct Entered(Option<sys::CUcontext>);

impl Entered {
    #[inline(always)]
    fn new(context: sys::CUcontext) -> Result<Self, Error> {
        let before = result::ctx::get_current().doing("enter its context")?;
        if before != Some(context) {
            // SAFETY: the caller holds the context.
            unsafe { result::ctx::set_current(context) }.doing("enter its context")?;
        }
        Ok(Self(before.filter(|&before| before != context)))
    }
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it was current a moment ago.
        _ = self.0.map(|before| unsafe { result::ctx::set_current(before) });
    }
}

/// Says what a driver call was for.
pub trait Doing<T> {
    fn doing(self, action: &'static str) -> Result<T, Error>;
}

impl<T> Doing<T> for Result<T, DriverError> {
    #[inline(always)]
    fn doing(self, action: &'static str) -> Result<T, Error> {
        self.map_err(|error| reword(error, action))
    }
}

#[cold]
fn reword(error: DriverError, action: &'static str) -> Error {
    match error.0 {
        CUDA_ERROR_LAUNCH_FAILED => Error::Lost,
        code => {
            let description = error.error_string().unwrap_or_default().to_string_lossy();
            Error::Driver { action, cause: format!("{description} ({code:?})") }
        }
    }
}
