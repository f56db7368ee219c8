//! One kernel's PTX, loaded on a GPU.

use super::driver::Doing;
use super::handles::Stream;
use crate::backend::Job;
use crate::{Error, Occupancy, Properties};
use cudarc::driver::result;
use cudarc::driver::sys::{self, CUfunction_attribute::*, CUjit_option::*};
use std::ffi::{CStr, CString, c_void};
use std::ptr;
use warpsafe_abi::OPEN_STACK_BYTES;
use warpsafe_abi::image::CompiledKernel;
use warpsafe_abi::report::{CONTROL_SYMBOL, Control};

pub struct Module {
    module: sys::CUmodule,
    function: sys::CUfunction,
    pub shared_bytes: u64,
    pub cooperative: bool,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}

impl Module {
    /// The stream's context must be current.
    pub fn load(
        compiled: &CompiledKernel,
        control: Control,
        max_shared: usize,
        stream: &Stream,
    ) -> Result<Self, Error> {
        let (shared_bytes, cooperative) = (compiled.shared_bytes, compiled.cooperative);
        let mut module =
            Self { module: assemble(compiled.ptx)?, function: ptr::null_mut(), shared_bytes, cooperative };
        if compiled.open_stack {
            reserve_stack()?;
        }
        let entry = CString::new(compiled.entry).expect("a PTX name");
        // SAFETY: the module is loaded, and its control variable has this type.
        unsafe {
            module.function = result::module::get_function(module.module, entry).doing("find the kernel")?;
            // The opt-in above 48 KiB. A launch still takes only what it asks for.
            let limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            result::function::set_function_attribute(module.function, limit, max_shared as i32)
                .doing("allow large shared memory")?;
            let (address, _) =
                result::module::get_global(module.module, CONTROL_SYMBOL.into()).doing("find the kernel")?;
            result::memcpy_htod_async(address, &[control], stream.handle).doing("set up the kernel")?;
        }
        Ok(module)
    }

    pub fn occupancy(
        &self,
        gpu: &Properties,
        cluster_blocks: u32,
        threads: u32,
        shared_bytes: u32,
    ) -> Result<Occupancy, Error> {
        if cluster_blocks > 1 {
            // A cluster lies within one group of processors, so some processors may be left over.
            let mut clusters = 0;
            // SAFETY: the function is loaded, and zeros are a launch with no stream and no attributes.
            let status = unsafe {
                let launch = sys::CUlaunchConfig {
                    gridDimX: cluster_blocks,
                    gridDimY: 1,
                    gridDimZ: 1,
                    blockDimX: threads,
                    blockDimY: 1,
                    blockDimZ: 1,
                    sharedMemBytes: shared_bytes,
                    ..std::mem::zeroed()
                };
                sys::cuOccupancyMaxActiveClusters(&mut clusters, self.function, &launch)
            };
            status.result().doing("work out the occupancy")?;
            return Ok(Occupancy::of(clusters as usize * cluster_blocks as usize, threads, gpu));
        }
        // SAFETY: the function is loaded.
        let blocks = unsafe {
            result::occupancy::max_active_block_per_multiprocessor(
                self.function,
                threads as i32,
                shared_bytes as usize,
            )
        };
        Ok(Occupancy::of(gpu.processors * blocks.doing("work out the occupancy")? as usize, threads, gpu))
    }

    /// # Safety
    ///
    /// The job's arguments must be this kernel's.
    pub unsafe fn launch(&self, job: &Job, shared_bytes: u32, stream: sys::CUstream) -> Result<(), Error> {
        let launch = if self.cooperative { result::launch_cooperative_kernel } else { result::launch_kernel };
        let (grid, block) = ((job.blocks, 1, 1), (job.block_threads, 1, 1));
        let parameters = &mut [job.arguments as *mut c_void];
        // SAFETY: passed on to the caller. The driver copies the arguments before it returns.
        unsafe { launch(self.function, grid, block, shared_bytes, stream, parameters) }
            .doing("launch the kernel")
    }
}

fn reserve_stack() -> Result<(), Error> {
    let limit = sys::CUlimit::CU_LIMIT_STACK_SIZE;
    if result::ctx::get_limit(limit).doing("read the stack size")? < OPEN_STACK_BYTES {
        result::ctx::set_limit(limit, OPEN_STACK_BYTES).doing("reserve a stack for each thread")
    } else {
        Ok(())
    }
}

/// Has the driver compile `ptx` for the current GPU, and keeps what it says if it cannot.
fn assemble(ptx: &str) -> Result<sys::CUmodule, Error> {
    let (text, mut log) = (CString::new(ptx).expect("PTX is text"), [0_u8; 4096]);
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut::<c_void>(log.len() - 1)];
    let mut module = ptr::null_mut();
    // SAFETY: there is one value for each option, and the log outlives the call.
    let status = unsafe {
        sys::cuModuleLoadDataEx(
            &mut module,
            text.as_ptr().cast(),
            2,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        )
    };
    match status.result().doing("load the kernel") {
        Err(Error::Driver { action, cause }) => {
            let target = warpsafe_abi::image::target(ptx);
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            Err(Error::Driver { action, cause: format!("{cause}. It was built for {target}. {log}") })
        }
        status => status.map(|()| module),
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the device has waited for its launches. Only a lost GPU refuses.
        _ = unsafe { result::module::unload(self.module) };
    }
}
