//! Choosing a device, and moving data to and from it.

use crate::backend::{self, Backend};
use crate::{Bits, Buffer, DeviceCopy, Error, Shape};
use std::cell::Cell;
use std::env;
use std::ffi::c_void;
use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

/// A GPU or the CPU executor, with one queue of work on it.
///
/// A buffer belongs to the `Device` that made it. A `Device` can move to another host thread but
/// cannot be shared, so a kernel's failure always comes back to the thread that launched it.
pub struct Device {
    pub(crate) backend: Arc<dyn Backend>,
    /// Whether the user has vouched for cust's buffers.
    #[cfg(feature = "cust")]
    pub(crate) is_custs: bool,
    unshared: PhantomData<Cell<()>>,
}

impl Device {
    pub(crate) fn new(backend: Arc<dyn Backend>) -> Self {
        Self {
            backend,
            #[cfg(feature = "cust")]
            is_custs: false,
            unshared: PhantomData,
        }
    }

    /// The first GPU, or the CPU on a machine with no CUDA driver or no GPU. A GPU that is there
    /// but fails is an error.
    ///
    /// Set `WARPSAFE_DEVICE` to `cpu` or `gpu` to insist on one.
    pub fn best() -> Result<Self, Error> {
        match &*env::var_os("WARPSAFE_DEVICE").unwrap_or_default().to_string_lossy() {
            "cpu" => Ok(Self::cpu()),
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

    /// The GPU of `stream`, which is a `CUstream` on its primary context, with that stream as its queue.
    ///
    /// A kernel's failure comes back from [`synchronize`](Self::synchronize), not from the stream's own.
    ///
    /// # Safety
    ///
    /// The stream must outlive the device and the buffers that it makes. If work is captured from it into a
    /// graph, the graph may run only on this stream, and only while the buffers that it uses are alive.
    pub unsafe fn on_stream(stream: *mut c_void) -> Result<Self, Error> {
        // SAFETY: passed on to the caller.
        unsafe { backend::gpu_on(stream) }.map(Self::new)
    }

    /// The CPU executor. It runs the same Rust natively, so a debugger and `println!` work in kernels.
    pub fn cpu() -> Self {
        Self::new(backend::cpu())
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.backend.is_gpu()
    }

    /// The most shared memory that one block can have, static and dynamic together.
    pub fn max_shared_bytes(&self) -> usize {
        self.backend.max_shared_bytes()
    }

    /// The size of the cache that [`Global::prefetch`](crate::Global::prefetch) fills: a GPU's L2, and 0 on the CPU.
    pub fn cache_bytes(&self) -> usize {
        self.backend.cache_bytes()
    }

    /// A new buffer with a copy of `data`.
    pub fn upload<T: DeviceCopy>(&self, data: &[T]) -> Result<Buffer<[T]>, Error> {
        let mut buffer = Buffer::uninitialised(&self.backend, data.len())?;
        self.overwrite(&mut buffer, data)?;
        Ok(buffer)
    }

    /// A new buffer of `len` zeroed elements.
    pub fn zeros<T: Bits>(&self, len: usize) -> Result<Buffer<[T]>, Error> {
        let mut buffer = Buffer::uninitialised(&self.backend, len)?;
        self.clear(&mut buffer)?;
        Ok(buffer)
    }

    /// Replaces all of `buffer`'s elements with `data`, after the work that is queued.
    pub fn overwrite<T>(&self, buffer: &mut Buffer<T>, data: &[T::Elem]) -> Result<(), Error>
    where
        T: Shape<Elem: DeviceCopy> + ?Sized,
    {
        let address = buffer.memory.address_on(&self.backend)?;
        buffer.expect_len(data.len())?;
        // SAFETY: both sides have this many bytes.
        unsafe { self.backend.write(address, data.as_ptr().cast(), size_of_val(data)) }
    }

    /// Queues the zeroing of all of `buffer`.
    pub fn clear<T: Shape<Elem: Bits> + ?Sized>(&self, buffer: &mut Buffer<T>) -> Result<(), Error> {
        let (address, bytes) = (buffer.memory.address_on(&self.backend)?, buffer.bytes());
        // SAFETY: the memory is this device's, and zeros are valid `Bits`.
        if bytes == 0 { Ok(()) } else { unsafe { self.backend.zero(address, bytes) } }
    }

    /// Queues a copy between two buffers of one length.
    pub fn copy<T: Shape<Elem: DeviceCopy> + ?Sized>(
        &self,
        from: &Buffer<T>,
        to: &mut Buffer<T>,
    ) -> Result<(), Error> {
        let (source, target) = (from.memory.address_on(&self.backend)?, to.memory.address_on(&self.backend)?);
        to.expect_len(from.len())?;
        // SAFETY: they are two buffers of this many bytes.
        unsafe { self.backend.copy(source, target, to.bytes()) }
    }

    /// Waits for the work that is queued, then copies `buffer`'s elements, row by row.
    pub fn download<T: Shape<Elem: DeviceCopy> + ?Sized>(
        &self,
        buffer: &Buffer<T>,
    ) -> Result<Vec<T::Elem>, Error> {
        let (address, bytes) = (buffer.memory.address_on(&self.backend)?, buffer.bytes());
        let mut data = Vec::<T::Elem>::new();
        let no_room = |_| Error::OutOfMemory { bytes: bytes as u128, device: "the host".into() };
        data.try_reserve_exact(buffer.len()).map_err(no_room)?;
        // SAFETY: both sides have this many bytes, and a buffer holds valid elements.
        unsafe {
            self.backend.read(address, data.as_mut_ptr().cast(), bytes)?;
            data.set_len(buffer.len());
        }
        Ok(data)
    }

    /// Waits for the work that is queued, and returns the first failure in it.
    pub fn synchronize(&self) -> Result<(), Error> {
        self.backend.synchronize()
    }

    /// How long the device takes over what `work` queues. A GPU measures it with events.
    pub fn time(&self, mut work: impl FnMut() -> Result<(), Error>) -> Result<Duration, Error> {
        self.backend.time(&mut work)
    }
}

impl Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.backend.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Device").field(&self.backend.name()).finish()
    }
}
