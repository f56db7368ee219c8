//! What a device does, without types.

#[cfg(not(warpsafe_gpu))]
mod cpu;
#[cfg(not(warpsafe_gpu))]
mod cuda;

use crate::Error;
use crate::embedded::Identity;
use std::alloc::Layout;
use std::sync::Arc;
use std::time::Duration;
use warpsafe_abi::image::CompiledKernel;
#[cfg(not(warpsafe_gpu))]
use warpsafe_device::executor::{Opening, Progress};

const SHARED_BYTES: &str = "bytes of shared memory in a block";
const RESIDENT_BLOCKS: &str = "blocks to run at once, for its grid barrier";

/// One launch.
pub struct Job {
    pub kernel: Identity,
    pub blocks: u32,
    pub block_threads: u32,
    pub dynamic_shared_bytes: u128,
    pub arguments: *const (),
    /// Runs a block's threads on the host, given `arguments`.
    #[cfg(not(warpsafe_gpu))]
    pub enter: unsafe fn(*const (), &Progress, &Opening),
}

/// A queue of work, done in order. Addresses and sizes passed to the unsafe methods must be valid.
pub trait Backend: Send + Sync {
    fn name(&self) -> &str;
    fn is_gpu(&self) -> bool;
    fn max_shared_bytes(&self) -> usize;
    fn cache_bytes(&self) -> usize;
    fn resident_blocks(
        &self,
        kernel: &Identity,
        block_threads: u32,
        shared_bytes: usize,
    ) -> Result<usize, Error>;
    /// The size is not zero.
    fn allocate(&self, layout: Layout) -> Result<u64, Error>;
    unsafe fn free(&self, address: u64, layout: Layout);
    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<(), Error>;
    unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<(), Error>;
    /// Returns once `from` is no longer needed.
    unsafe fn write(&self, address: u64, from: *const u8, bytes: usize) -> Result<(), Error>;
    /// Returns once `to` is written.
    unsafe fn read(&self, address: u64, to: *mut u8, bytes: usize) -> Result<(), Error>;
    /// Has later launches of `kernel` run `code`.
    fn load(&self, kernel: &Identity, code: &CompiledKernel) -> Result<(), Error>;
    unsafe fn launch(&self, job: &Job) -> Result<(), Error>;
    fn synchronize(&self) -> Result<(), Error>;
    fn time(&self, work: &mut dyn FnMut() -> Result<(), Error>) -> Result<Duration, Error>;
}

pub fn cpu() -> Arc<dyn Backend> {
    #[cfg(warpsafe_gpu)]
    unreachable!("the device build never runs");
    #[cfg(not(warpsafe_gpu))]
    Arc::new(cpu::Cpu::new())
}

#[cfg_attr(warpsafe_gpu, allow(unused_variables))]
pub fn gpu(index: usize) -> Result<Arc<dyn Backend>, Error> {
    #[cfg(warpsafe_gpu)]
    unreachable!("the device build never runs");
    #[cfg(not(warpsafe_gpu))]
    Ok(Arc::new(cuda::Gpu::new(index)?))
}

/// A GPU whose queue is another library's `CUstream`.
///
/// # Safety
///
/// The stream must outlive the back end.
#[cfg_attr(warpsafe_gpu, allow(unused_variables))]
pub unsafe fn gpu_on(stream: *mut std::ffi::c_void) -> Result<Arc<dyn Backend>, Error> {
    #[cfg(warpsafe_gpu)]
    unreachable!("the device build never runs");
    #[cfg(not(warpsafe_gpu))]
    // SAFETY: passed on to the caller.
    Ok(Arc::new(cuda::Gpu::on(unsafe { cuda::borrow(stream.cast()) }?)?))
}
