//! Hands commands to the driver, one at a time or as a graph.

use super::Gpu;
use super::driver::Doing;
use super::handles::Stream;
use crate::Error;
use crate::backend::{Command, RESIDENT_BLOCKS, Region};
use cudarc::driver::result;
use cudarc::driver::sys::{self, CUmemorytype::CU_MEMORYTYPE_UNIFIED, CUstreamCaptureMode};
use std::ptr::{null, null_mut};

impl Gpu {
    /// # Safety
    ///
    /// As [`Backend::run`](crate::backend::Backend::run). The context must be current.
    #[inline(always)]
    pub(super) unsafe fn issue(&self, command: &Command, stream: sys::CUstream) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            match *command {
                Command::Zero(Region { address, rows, width, pitch }) => match rows {
                    1 => sys::cuMemsetD8Async(address, 0, width, stream),
                    _ => sys::cuMemsetD2D8Async(address, pitch, 0, width, rows, stream),
                }
                .result()
                .doing("zero a buffer"),
                Command::Copy { from, to, is_within_device } => match from.rows {
                    1 if is_within_device => {
                        sys::cuMemcpyDtoDAsync_v2(to.address, from.address, from.width, stream)
                    }
                    1 => sys::cuMemcpyAsync(to.address, from.address, from.width, stream),
                    _ => sys::cuMemcpy2DAsync_v2(&rows_of(from, to), stream),
                }
                .result()
                .doing("copy a buffer"),
                Command::Launch(ref job) => {
                    self.with_module(&job.kernel, job.dynamic_shared_bytes, |module, bytes| {
                        if module.cooperative {
                            let resident = module.occupancy(
                                &self.context.properties,
                                job.kernel.cluster_blocks,
                                job.block_threads,
                                bytes,
                            )?;
                            job.kernel.within(
                                RESIDENT_BLOCKS,
                                job.blocks.into(),
                                resident.resident_blocks,
                            )?;
                        }
                        module.launch(job, bytes, stream)
                    })
                }
            }
        }
    }
}

fn rows_of(from: Region, to: Region) -> sys::CUDA_MEMCPY2D {
    sys::CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: CU_MEMORYTYPE_UNIFIED,
        srcHost: null(),
        srcDevice: from.address,
        srcArray: null_mut(),
        srcPitch: from.pitch,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: CU_MEMORYTYPE_UNIFIED,
        dstHost: null_mut(),
        dstDevice: to.address,
        dstArray: null_mut(),
        dstPitch: to.pitch,
        WidthInBytes: from.width,
        Height: from.rows,
    }
}

/// An executable graph.
pub struct Graph(sys::CUgraphExec);

// SAFETY: the driver's handles may move between threads, and a launch takes `&mut`.
unsafe impl Send for Graph {}
// SAFETY: as above.
unsafe impl Sync for Graph {}

impl Graph {
    /// # Safety
    ///
    /// As [`Backend::instantiate`](crate::backend::Backend::instantiate). The context must be current.
    pub unsafe fn new(gpu: &Gpu, commands: &[Command]) -> Result<Self, Error> {
        const ACTION: &str = "make a graph";
        // Other threads go on using the GPU's own stream.
        let (stream, mut executable) = (Stream::new()?, null_mut());
        // SAFETY: passed on to the caller. The capture ends whatever happens.
        unsafe {
            result::stream::begin_capture(stream.handle, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)
                .doing(ACTION)?;
            let issued = commands.iter().try_for_each(|command| gpu.issue(command, stream.handle));
            let graph = result::stream::end_capture(stream.handle)
                .doing(ACTION)
                .map_err(|error| issued.clone().err().unwrap_or(error))?;
            let made = issued.and_then(|()| {
                sys::cuGraphInstantiateWithFlags(&mut executable, graph, 0).result().doing(ACTION)
            });
            _ = result::graph::destroy(graph);
            made.map(|()| Self(executable))
        }
    }

    /// # Safety
    ///
    /// What the commands use must be valid.
    pub unsafe fn launch(&mut self, stream: &Stream) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { result::graph::launch(self.0, stream.handle) }.doing("replay a graph")
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the driver lets a replay that is under way finish.
        _ = unsafe { result::graph::exec_destroy(self.0) };
    }
}
