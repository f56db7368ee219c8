//! CUDA C++, compiled by nvcc and launched through the driver.

use crate::{Result, timing};
use cudarc::driver::sys::{CUdevice_attribute::*, CUevent_flags::CU_EVENT_DEFAULT};
use cudarc::driver::{CudaContext, CudaModule, CudaStream};
use cudarc::nvrtc::Ptx;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

/// On every GPU since sm_86, and on sm_90.
const FLOAT_LANES_PER_PROCESSOR: f64 = 128.0;
const COPY_BYTES: usize = 1 << 30;

pub struct Peer {
    pub stream: Arc<CudaStream>,
    pub processors: usize,
    bytes_per_us: f64,
    flops_per_us: f64,
}

impl Peer {
    pub fn open() -> Result<Self> {
        let context = CudaContext::new(0)?;
        // SAFETY: there is one stream. Tracking would add events to each of the peer's launches.
        unsafe { context.disable_event_tracking() };
        let processors = context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize;
        let cycles_per_us = f64::from(context.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?) / 1e3;
        let mut peer = Self {
            stream: context.new_stream()?,
            processors,
            bytes_per_us: 0.0,
            flops_per_us: processors as f64 * FLOAT_LANES_PER_PROCESSOR * 2.0 * cycles_per_us,
        };
        peer.bytes_per_us = peer.measure_bandwidth()?;
        Ok(peer)
    }

    /// nvcc's flag for this GPU.
    pub fn architecture(&self) -> Result<String> {
        let (major, minor) = self.stream.context().compute_capability()?;
        Ok(format!("-arch=sm_{major}{minor}"))
    }

    pub fn compile(&self, source: &str) -> Result<Arc<CudaModule>> {
        let directory = tempfile::tempdir()?;
        fs::write(directory.path().join("twins.cu"), source)?;
        // Rust fuses a multiplication and an addition only where the source says so.
        nvcc(directory.path(), &["-cubin", "-O3", "-fmad=false", &self.architecture()?, "twins.cu"])?;
        Ok(self.stream.context().load_module(Ptx::from_file(directory.path().join("twins.cubin")))?)
    }

    fn measure_bandwidth(&self) -> Result<f64> {
        let (from, mut to) =
            (self.stream.alloc_zeros::<u8>(COPY_BYTES)?, self.stream.alloc_zeros::<u8>(COPY_BYTES)?);
        let [us] = timing::side_by_side([&mut |runs| {
            self.time(runs, || Ok(self.stream.memcpy_dtod(&from, &mut to)?))
        }])?;
        Ok(2.0 * COPY_BYTES as f64 / us)
    }

    pub fn time(&self, runs: u32, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
        let start = self.stream.record_event(Some(CU_EVENT_DEFAULT))?;
        (0..runs).try_for_each(|_| work())?;
        let end = self.stream.record_event(Some(CU_EVENT_DEFAULT))?;
        Ok(Duration::from_secs_f32(start.elapsed_ms(&end)? / 1e3))
    }

    /// The microseconds that moving `bytes` at the speed of a large copy takes, or `flops` at the peak rate.
    pub fn floor_us(&self, bytes: usize, flops: usize) -> f64 {
        f64::max(bytes as f64 / self.bytes_per_us, flops as f64 / self.flops_per_us)
    }
}

pub fn nvcc(directory: &Path, arguments: &[&str]) -> std::result::Result<(), String> {
    let nvcc = Command::new("nvcc").args(arguments).current_dir(directory).output();
    let nvcc = nvcc.map_err(|error| format!("cannot run nvcc: {error}"))?;
    if nvcc.status.success() {
        Ok(())
    } else {
        Err(format!("nvcc failed:\n{}", String::from_utf8_lossy(&nvcc.stderr)))
    }
}
