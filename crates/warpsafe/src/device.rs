//! Choosing a device, and what it is like.

use crate::backend::{self, Backend};
use crate::graph::Capture;
use crate::interop::Lender;
use crate::{Checks, Error};
use std::env;
use std::fmt::{self, Display};
use std::sync::{Arc, Mutex};

/// A GPU or the CPU executor, with one stream of work on it. [`stream`](Self::stream) gives more.
///
/// A buffer belongs to the `Device` that made it, and to all its streams. Host threads can share both.
pub struct Device {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) capture: Option<Box<Mutex<Capture>>>,
    #[cfg_attr(not(any(feature = "cust", feature = "cudarc")), allow(dead_code))]
    pub(crate) lender: Lender,
}

/// What a device is like.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// Such as "NVIDIA H100 80GB HBM3 (GPU 0, sm_90)".
    pub name: String,
    /// `(9, 0)` for sm_90. The CPU has none.
    pub compute_capability: Option<(u32, u32)>,
    /// A GPU's multiprocessors, or the CPU's cores.
    pub processors: usize,
    /// The most threads that one processor holds at once.
    pub threads_per_processor: usize,
    /// The most shared memory that one block can have, static and dynamic together.
    pub max_shared_bytes: usize,
    /// The size of the cache that [`Global::prefetch`](crate::Global::prefetch) fills: a GPU's L2, and 0 on the CPU.
    pub cache_bytes: usize,
    /// The size of a GPU's global memory.
    pub memory_bytes: Option<usize>,
}

impl Device {
    pub(crate) fn new(backend: Arc<dyn Backend>) -> Self {
        Self { backend, capture: None, lender: Lender::Nobody }
    }

    /// The first GPU, or the CPU on a machine with no CUDA driver or no GPU. A GPU that is there
    /// but fails is an error.
    ///
    /// Set `WARPSAFE_DEVICE` to `cpu` or `gpu` to insist on one, or to `check` for a [checked](Self::checked) CPU.
    /// That reads `WARPSAFE_SEED` and `WARPSAFE_SAMPLE` for its [`Checks`].
    pub fn best() -> Result<Self, Error> {
        match &*env::var_os("WARPSAFE_DEVICE").unwrap_or_default().to_string_lossy() {
            "cpu" => Ok(Self::cpu()),
            "check" => Checks::from_environment().map(Self::checked_with),
            "gpu" => Self::gpu(0),
            "" => match Self::gpu(0) {
                Err(Error::NoGpu(_)) => Ok(Self::cpu()),
                gpu => gpu,
            },
            other => Err(Error::UnknownDevice(other.into())),
        }
    }

    /// GPU number `index`, counted as CUDA does.
    pub fn gpu(index: usize) -> Result<Self, Error> {
        backend::gpu(index).map(Self::new)
    }

    /// The number of GPUs, which is 0 on a machine with no CUDA driver.
    pub fn gpu_count() -> Result<usize, Error> {
        backend::gpu_count()
    }

    /// The CPU executor. It runs the same Rust natively, so a debugger and `println!` work in kernels.
    pub fn cpu() -> Self {
        Self::new(backend::cpu(None))
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.properties().compute_capability.is_some()
    }

    /// Its name, size and limits.
    pub fn properties(&self) -> &Properties {
        self.backend.properties()
    }

    /// The global memory of a GPU that no process has taken. What was dropped counts after the next wait.
    pub fn free_bytes(&self) -> Result<Option<usize>, Error> {
        self.backend.free_bytes()
    }
}

impl Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.properties().name)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Device").field(&self.properties().name).finish()
    }
}
