//! What a device does, without types.

#[cfg(not(warpsafe_gpu))]
mod cpu;
#[cfg(not(warpsafe_gpu))]
mod cuda;
mod region;

pub use region::Region;

use crate::embedded::Identity;
use crate::tensor::Descriptor;
use crate::{Checks, Error, Occupancy, Profile, Properties};
use std::alloc::Layout;
use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;
use warpsafe_abi::image::CompiledKernel;
#[cfg(not(warpsafe_gpu))]
use warpsafe_device::executor::{Opening, Progress};

const SHARED_BYTES: &str = "bytes of shared memory in a block";
const RESIDENT_BLOCKS: &str = "blocks to run at once, for its grid barrier";

/// One launch.
#[derive(Clone, Copy)]
pub struct Job {
    pub kernel: Identity,
    pub blocks: u32,
    pub block_threads: u32,
    pub dynamic_shared_bytes: u128,
    pub arguments: *const (),
    pub layout: Layout,
    /// Runs a block's threads on the host, given `arguments`.
    #[cfg(not(warpsafe_gpu))]
    pub enter: unsafe fn(*const (), &Progress, &Opening),
}

// SAFETY: the arguments are plain data or `Sync`, and are only read.
unsafe impl Send for Job {}
// SAFETY: as above.
unsafe impl Sync for Job {}

/// A matrix, and the boxes in which the copy engine moves it. Columns come before rows.
pub struct MapShape {
    pub address: u64,
    pub sides: [usize; 2],
    /// In bytes.
    pub pitch: usize,
    pub element_bytes: usize,
    pub box_sides: [usize; 2],
    pub is_swizzled: bool,
}

/// What a stream can queue, and a graph can hold.
pub enum Command {
    Zero(Region),
    /// The two have the same rows, and do not overlap. Either may be on the host.
    Copy {
        from: Region,
        to: Region,
        /// Knowing this spares the driver a search.
        is_within_device: bool,
    },
    Launch(Job),
}

/// Queues a graph's commands.
pub type Replay = Box<dyn FnMut() -> Result<Ticket, Error> + Send + Sync>;

/// A place in a stream: the end of the work that had been queued when it was given out.
pub type Ticket = u64;

/// The time at which a stream gets somewhere.
pub trait Stamp: Any + Send + Sync {
    fn is_reached(&self) -> Result<bool, Error>;
    /// Both are reached, and are of one device.
    fn since(&self, start: &dyn Stamp) -> Result<Duration, Error>;
}

/// One stream of a device. Addresses and sizes passed to the unsafe methods must be valid.
pub trait Backend: Any + Send + Sync {
    /// The streams of one device give the same address.
    fn properties(&self) -> &Properties;
    fn free_bytes(&self) -> Result<Option<usize>, Error>;
    fn occupancy(&self, kernel: &Identity, threads: u32, shared_bytes: u128) -> Result<Occupancy, Error>;
    fn take_profile(&self) -> Option<Profile> {
        None
    }
    /// All zeros where there is no copy engine.
    fn tensor_map(&self, _: &MapShape) -> Result<Descriptor, Error> {
        Ok(Descriptor([0; _]))
    }
    /// Has later launches of `kernel` run `code`.
    fn load(&self, kernel: &Identity, code: &CompiledKernel) -> Result<(), Error>;

    /// Another stream of this device: a new one, or the `CUstream` that is given.
    unsafe fn sibling(&self, stream: Option<*mut c_void>) -> Result<Arc<dyn Backend>, Error>;
    /// Calls `work` with the `CUstream`, and its context current.
    fn with_handle(&self, work: &mut dyn FnMut(*mut c_void)) -> Result<(), Error>;

    /// The size is not zero.
    fn allocate(&self, layout: Layout, is_pinned: bool) -> Result<u64, Error>;
    /// Pinned memory goes at once. Other memory goes after the work that is queued.
    unsafe fn free(&self, address: u64, layout: Layout, is_pinned: bool);
    unsafe fn run(&self, command: &Command) -> Result<Ticket, Error>;
    /// What the commands use must be valid whenever they run.
    unsafe fn instantiate(self: Arc<Self>, commands: Vec<Command>) -> Result<Replay, Error>;

    fn ticket(&self) -> Ticket;
    fn stamp(&self) -> Result<Box<dyn Stamp>, Error>;
    /// Whether it is known that the stream got this far, and that no failure is left to report.
    fn is_past(&self, ticket: Ticket) -> bool;
    /// Has later work wait for `other`. A `stamp` of the same place saves making one.
    fn follow(&self, other: &dyn Backend, ticket: Ticket, stamp: Option<&dyn Stamp>) -> Result<(), Error>;
    /// Has the host wait, and leaves any kernel's failure to be reported later.
    fn reach(&self, ticket: Ticket, stamp: Option<&dyn Stamp>) -> Result<(), Error>;
    /// Has the host wait, and returns a failure in the work, or in what it waited for.
    fn finish(&self, ticket: Ticket, stamp: Option<&dyn Stamp>) -> Result<(), Error>;
    /// As `finish`, for all the work.
    fn synchronize(&self) -> Result<(), Error>;
}

/// Gives `$body` on the host. The device build has no back ends.
macro_rules! on_host {
    ($body:expr) => {{
        #[cfg(warpsafe_gpu)]
        unreachable!("the device build never runs");
        #[cfg(not(warpsafe_gpu))]
        $body
    }};
}

#[cfg_attr(warpsafe_gpu, allow(unused_variables))]
pub fn cpu(checks: Option<Checks>) -> Arc<dyn Backend> {
    on_host!(Arc::new(cpu::Cpu::new(checks)))
}

pub fn gpu_count() -> Result<usize, Error> {
    on_host!(cuda::count())
}

#[cfg_attr(warpsafe_gpu, allow(unused_variables))]
pub fn gpu(index: usize) -> Result<Arc<dyn Backend>, Error> {
    on_host!(Ok(Arc::new(cuda::Gpu::new(index)?)))
}

/// A GPU whose stream is another library's `CUstream`. It keeps `owner` for as long as it uses the stream.
///
/// # Safety
///
/// The stream must outlive the back end.
#[cfg_attr(warpsafe_gpu, allow(unused_variables))]
pub unsafe fn gpu_on(stream: *mut c_void, owner: Box<dyn Send + Sync>) -> Result<Arc<dyn Backend>, Error> {
    // SAFETY: passed on to the caller.
    on_host!(Ok(Arc::new(unsafe { cuda::Gpu::borrowing(stream.cast(), owner) }?)))
}
