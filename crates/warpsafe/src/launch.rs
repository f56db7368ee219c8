//! The typed half of a launch. The back ends do the rest.

use crate::argument::Binder;
use crate::backend::{Command, Job};
use crate::embedded::Identity;
use crate::{Arguments, Device, Error, Kernel, Properties};
use std::alloc::Layout;
use warpsafe_abi::WARP_THREADS;
use warpsafe_device::kernel::{self, Signature};

/// CUDA's limit on a grid's first dimension.
const MAX_BLOCKS: usize = i32::MAX as usize;

/// The size of a launch, rounded up to whole blocks or clusters. The size of a block is in the kernel's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launch {
    /// At least this many threads.
    Threads(usize),
    /// At least this many warps.
    Warps(usize),
    /// Exactly this many blocks, which must make whole clusters if the kernel has those.
    Blocks(usize),
}

impl Launch {
    fn blocks(self, block_threads: usize, cluster_blocks: usize) -> Result<usize, Error> {
        let cover = |total: usize, in_block: usize| {
            total.div_ceil(in_block * cluster_blocks).saturating_mul(cluster_blocks)
        };
        match self {
            Self::Threads(threads) => Ok(cover(threads, block_threads)),
            Self::Warps(warps) => Ok(cover(warps, block_threads / WARP_THREADS)),
            Self::Blocks(blocks) if blocks.is_multiple_of(cluster_blocks) => Ok(blocks),
            Self::Blocks(blocks) => {
                let problem =
                    format!("is {blocks} blocks, but the kernel runs in clusters of {cluster_blocks}");
                Err(Error::Argument { name: "size", problem })
            }
        }
    }
}

impl Device {
    /// Runs `kernel` with a tuple of [`Argument`](crate::Argument)s. An empty launch does nothing.
    ///
    /// A GPU runs launches in order and in the background. So a failure *inside* a kernel comes
    /// back from this call on the CPU, but on a GPU from a later one: at the latest from the next
    /// that waits, such as [`download`](Self::download) or [`synchronize`](Self::synchronize).
    #[track_caller]
    pub fn launch<K: Kernel<P>, P: Signature>(
        &self,
        kernel: K,
        size: Launch,
        arguments: impl Arguments<P>,
    ) -> Result<(), Error> {
        let (identity, blocks) = (Identity::of(&kernel), size.blocks(P::BLOCK_THREADS, P::CLUSTER_BLOCKS)?);
        identity.within("blocks in a grid", blocks as u128, MAX_BLOCKS)?;
        let mut binder = Binder::new(self, blocks);
        let arguments = kernel::Arguments::<K, P> { kernel, raw: arguments.bind(&mut binder)? };
        if blocks == 0 {
            return Ok(());
        }
        let job = Job {
            kernel: identity,
            blocks: blocks as u32,
            block_threads: P::BLOCK_THREADS as u32,
            dynamic_shared_bytes: binder.shared_bytes,
            arguments: (&raw const arguments).cast(),
            layout: Layout::for_value(&arguments),
            #[cfg(not(warpsafe_gpu))]
            enter: kernel::Arguments::<K, P>::enter_all,
        };
        // SAFETY: the arguments are this kernel's, and the binder has seen their buffers.
        unsafe { binder.launch(job) }
    }

    /// How many blocks of `kernel` can run at once, if it has `dynamic_shared_bytes` of
    /// [`DynShared`](crate::DynShared).
    #[track_caller]
    pub fn occupancy<K: Kernel<P>, P: Signature>(
        &self,
        kernel: K,
        dynamic_shared_bytes: usize,
    ) -> Result<Occupancy, Error> {
        self.backend.occupancy(&Identity::of(&kernel), P::BLOCK_THREADS as u32, dynamic_shared_bytes as u128)
    }
}

impl Binder<'_> {
    unsafe fn launch(&mut self, job: Job) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        let launched = unsafe { self.device.submit(Command::Launch(job), &self.accesses) };
        launched
            .and(self.stand_ins.iter_mut().try_for_each(|[original, copy]| self.device.copy(copy, original)))
    }
}

/// How well a kernel fills a device, given the registers and shared memory that its blocks take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The blocks that one processor holds at once.
    pub blocks_per_processor: usize,
    /// The blocks that the device holds at once. A kernel with a grid barrier can be launched with no more.
    pub resident_blocks: usize,
    /// Their threads, as a part of all that the device can hold: from 0 to 1.
    pub fraction: f64,
}

impl Occupancy {
    pub(crate) fn of(resident_blocks: usize, block_threads: u32, device: &Properties) -> Self {
        let (threads, room) =
            (resident_blocks * block_threads as usize, device.processors * device.threads_per_processor);
        let blocks_per_processor = resident_blocks.div_ceil(device.processors);
        Self { blocks_per_processor, resident_blocks, fraction: threads as f64 / room as f64 }
    }
}
