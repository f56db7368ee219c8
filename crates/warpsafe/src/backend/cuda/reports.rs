//! The host's side of a kernel's failure report.

use super::driver::Doing;
use crate::{Error, KernelFailure};
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, result, sys};
use std::sync::{Arc, Mutex};
use warpsafe_abi::report::{Control, Report, State, fill_in};

pub struct Reports {
    /// Pinned and mapped. With unified addressing the GPU sees it at the same address.
    report: *mut Report,
    state_address: u64,
    _state: CudaSlice<u8>,
    kernels: Mutex<Vec<&'static str>>,
}

// SAFETY: only the thread that holds the `Device` reads the report.
unsafe impl Send for Reports {}
// SAFETY: as above.
unsafe impl Sync for Reports {}

impl Reports {
    pub fn new(stream: &Arc<CudaStream>) -> Result<Self, Error> {
        let state = stream.alloc_zeros::<u8>(size_of::<State>()).doing("allocate memory")?;
        let state_address = state.device_ptr(stream).0;
        // SAFETY: it is zeroed at once, and zeros are a valid report.
        let report = unsafe {
            let report = result::malloc_host(size_of::<Report>(), sys::CU_MEMHOSTALLOC_DEVICEMAP);
            let report = report.doing("allocate pinned memory")?.cast::<Report>();
            report.write_bytes(0, 1);
            report
        };
        Ok(Self { report, state_address, _state: state, kernels: Mutex::default() })
    }

    pub fn control_for(&self, kernel: &'static str) -> Control {
        let mut kernels = self.kernels.lock().unwrap();
        kernels.push(kernel);
        Control { state: self.state_address, report: self.report as u64, kernel: kernels.len() as u64 - 1 }
    }

    pub fn is_pending(&self) -> bool {
        // SAFETY: the memory is alive, and the GPU writes this word whole.
        unsafe { (&raw const (*self.report).written).read_volatile() != 0 }
    }

    /// Returns the failure, if there is one, and makes room for the next. The stream must be idle.
    pub fn take(&self, stream: &CudaStream, device_lost: bool) -> Result<(), Error> {
        if !self.is_pending() {
            return Ok(());
        }
        // SAFETY: no kernel is running.
        let report = unsafe { self.report.replace(std::mem::zeroed()) };
        if !device_lost {
            // SAFETY: the state has this size.
            unsafe { result::memset_d8_async(self.state_address, 0, size_of::<State>(), stream.cu_stream()) }
                .doing("clear a failure")?;
        }
        Err(Error::Kernel(Box::new(KernelFailure {
            kernel: self.kernels.lock().unwrap()[report.kernel as usize],
            message: fill_in(&report.message.read(), &report.numbers[..report.count as usize]),
            file: report.file.read(),
            line: report.line,
            column: report.column,
            block: report.block as usize,
            thread: report.thread as usize,
            device_lost,
        })))
    }
}

impl Drop for Reports {
    fn drop(&mut self) {
        // SAFETY: the device has waited for its launches. Only a lost GPU refuses.
        _ = unsafe { result::free_host(self.report.cast()) };
    }
}
