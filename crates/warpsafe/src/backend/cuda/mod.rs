//! The CUDA back end: one stream on a GPU's primary context, through a driver loaded at run time.

mod driver;
mod module;
mod reports;

use super::{Backend, Job, RESIDENT_BLOCKS, SHARED_BYTES};
use crate::Error;
use crate::embedded::Identity;
use cudarc::driver::sys::{self, CUdevice_attribute::*, CUevent_flags, CUresult};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};
use driver::Doing;
use module::Module;
use reports::Reports;
use std::alloc::Layout;
use std::any::TypeId;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use warpsafe_abi::image::CompiledKernel;

pub use driver::borrow;

pub struct Gpu {
    name: String,
    processors: usize,
    max_shared_bytes: usize,
    cache_bytes: usize,
    total_bytes: usize,
    modules: Mutex<HashMap<TypeId, Module>>,
    reports: Reports,
    stream: Arc<CudaStream>,
}

impl Gpu {
    pub fn new(index: usize) -> Result<Self, Error> {
        Self::on(driver::open(index)?.new_stream().doing("create a stream")?)
    }

    pub fn on(stream: Arc<CudaStream>) -> Result<Self, Error> {
        let (context, index) = (stream.context(), stream.context().ordinal());
        let attribute = |which| context.attribute(which).map(|value| value as usize).doing("query the GPU");
        let (major, minor) = context.compute_capability().doing("query the GPU")?;
        Ok(Self {
            name: format!("{} (GPU {index}, sm_{major}{minor})", context.name().doing("query the GPU")?),
            processors: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            max_shared_bytes: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            cache_bytes: attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
            total_bytes: context.total_mem().doing("query the GPU")?,
            modules: Mutex::default(),
            reports: Reports::new(&stream)?,
            stream,
        })
    }

    fn context(&self) -> &CudaContext {
        self.stream.context()
    }

    /// The stream, with its context made current on this host thread.
    fn enter(&self) -> Result<sys::CUstream, Error> {
        self.context().bind_to_thread().doing("enter its context")?;
        Ok(self.stream.cu_stream())
    }

    fn module(&self, kernel: &Identity, code: &CompiledKernel) -> Result<Module, Error> {
        kernel.within(SHARED_BYTES, code.shared_bytes.into(), self.max_shared_bytes)?;
        Module::load(code, self.reports.control_for(kernel.name), self.max_shared_bytes, &self.stream)
    }

    /// Loads `kernel` if this is its first use, and passes it to `work` with a block's shared bytes.
    fn with_module<R>(
        &self,
        kernel: &Identity,
        dynamic_shared_bytes: u128,
        work: impl FnOnce(&Module, u32) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut modules = self.modules.lock().unwrap();
        let module = match modules.entry(kernel.id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.module(kernel, &kernel.find()?)?),
        };
        let shared_bytes = u128::from(module.shared_bytes) + dynamic_shared_bytes;
        kernel.within(SHARED_BYTES, shared_bytes, self.max_shared_bytes)?;
        work(module, shared_bytes as u32)
    }

    /// Waits for the stream. A kernel's own report explains more than the driver's `status` can.
    fn finish(&self, status: Result<(), Error>) -> Result<(), Error> {
        let waited = self.stream.synchronize().doing("finish the queued work");
        self.reports.take(&self.stream, waited.is_err())?;
        status.and(waited)
    }
}

impl Backend for Gpu {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_gpu(&self) -> bool {
        true
    }

    fn max_shared_bytes(&self) -> usize {
        self.max_shared_bytes
    }

    fn cache_bytes(&self) -> usize {
        self.cache_bytes
    }

    fn resident_blocks(
        &self,
        kernel: &Identity,
        block_threads: u32,
        shared_bytes: usize,
    ) -> Result<usize, Error> {
        self.enter()?;
        self.with_module(kernel, shared_bytes as u128, |module, shared_bytes| {
            Ok(self.processors * module.blocks_per_processor(block_threads, shared_bytes)?)
        })
    }

    fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        let no_room = || Error::OutOfMemory { bytes: layout.size() as u128, device: self.name.clone() };
        if layout.size() > self.total_bytes {
            return Err(no_room());
        }
        // SAFETY: the stream is alive, and the buffer is initialised before anything reads it.
        let address = match unsafe { result::malloc_async(self.enter()?, layout.size()) } {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => return Err(no_room()),
            Err(error) => return self.finish(Err(error).doing("allocate memory")).map(|()| 0),
            Ok(address) => address,
        };
        if !address.is_multiple_of(layout.align() as u64) {
            // SAFETY: it was just allocated.
            unsafe { self.free(address, layout) };
            let cause = format!("it cannot align a buffer to {} bytes", layout.align());
            return Err(Error::Driver { action: "allocate memory", cause });
        }
        Ok(address)
    }

    unsafe fn free(&self, address: u64, _: Layout) {
        // SAFETY: the stream frees it after its last use. Only a lost GPU refuses, and has freed it.
        _ = self.enter().map(|stream| unsafe { result::free_async(address, stream) });
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        let status = unsafe { result::memset_d8_async(address, 0, bytes, self.enter()?) };
        status.doing("zero a buffer").or_else(|error| self.finish(Err(error)))
    }

    unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        let status = unsafe { result::memcpy_dtod_async(to, from, bytes, self.enter()?) };
        status.doing("copy a buffer").or_else(|error| self.finish(Err(error)))
    }

    unsafe fn write(&self, address: u64, from: *const u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller; `finish` waits for the copy.
        let status = unsafe { sys::cuMemcpyHtoDAsync_v2(address, from.cast(), bytes, self.enter()?) };
        self.finish(status.result().doing("copy to the GPU"))
    }

    unsafe fn read(&self, address: u64, to: *mut u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller; `finish` waits for the copy.
        let status = unsafe { sys::cuMemcpyDtoHAsync_v2(to.cast(), address, bytes, self.enter()?) };
        self.finish(status.result().doing("copy from the GPU"))
    }

    fn load(&self, kernel: &Identity, code: &CompiledKernel) -> Result<(), Error> {
        // The code that this replaces may still be running.
        self.synchronize()?;
        self.enter()?;
        self.modules.lock().unwrap().insert(kernel.id, self.module(kernel, code)?);
        Ok(())
    }

    unsafe fn launch(&self, job: &Job) -> Result<(), Error> {
        let stream = self.enter()?;
        if self.reports.is_pending() {
            return self.synchronize();
        }
        let status = self.with_module(&job.kernel, job.dynamic_shared_bytes, |module, shared_bytes| {
            if module.cooperative {
                let resident =
                    self.processors * module.blocks_per_processor(job.block_threads, shared_bytes)?;
                job.kernel.within(RESIDENT_BLOCKS, job.blocks.into(), resident)?;
            }
            // SAFETY: passed on to the caller.
            unsafe { module.launch(job, shared_bytes, stream) }
        });
        status.or_else(|error| self.finish(Err(error)))
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.finish(Ok(()))
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<(), Error>) -> Result<Duration, Error> {
        let mark =
            || self.stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT)).doing("record an event");
        let start = mark()?;
        work()?;
        let end = mark();
        self.synchronize()?;
        Ok(Duration::from_secs_f32(start.elapsed_ms(&end?).doing("read an event")? / 1e3))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if let Err(Error::Kernel(failure)) = self.synchronize() {
            eprintln!("warpsafe: the program dropped a device without seeing that {failure}");
        }
    }
}
