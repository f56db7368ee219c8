//! Other libraries' streams and memory, and ours in their hands.

#[cfg(feature = "cudarc")]
mod cudarc;
#[cfg(feature = "cust")]
mod cust;
mod lend;
#[cfg(feature = "nccl")]
pub mod nccl;
mod rust_cuda;
#[cfg(any(feature = "cust", feature = "cudarc"))]
mod slices;

pub use lend::Loan;
#[cfg(any(feature = "cust", feature = "cudarc"))]
pub use slices::{AsMatrix, matrix};

use crate::argument::MIN_ALIGN;
use crate::memory::{Kind, Memory};
use crate::{Buffer, Device, DeviceCopy, Error, Stream, backend};
use std::alloc::Layout;
use std::ffi::c_void;

/// The library whose buffers a device takes, besides its own.
pub enum Lender {
    Nobody,
    #[cfg(feature = "cust")]
    Cust,
    #[cfg(feature = "cudarc")]
    Cudarc(std::sync::Arc<::cudarc::driver::CudaStream>),
}

impl Device {
    /// The GPU of `stream`, which is a `CUstream` on its primary context, with that stream as its queue.
    ///
    /// A kernel's failure comes back from [`synchronize`](Self::synchronize), not from the stream's own.
    ///
    /// # Safety
    ///
    /// The stream must outlive the device, its graphs and events, and the buffers that it makes or uses. If another
    /// library captures work from it, that graph may run only on this stream, and only while its buffers are alive,
    /// and no other stream may use those buffers.
    pub unsafe fn on_stream(stream: *mut c_void) -> Result<Self, Error> {
        // SAFETY: passed on to the caller.
        unsafe { backend::gpu_on(stream, Box::new(())) }.map(Self::new)
    }

    /// Another library's `CUstream` on this GPU, as one of this device's streams. Null is the default stream.
    ///
    /// # Safety
    ///
    /// As [`on_stream`](Self::on_stream).
    pub unsafe fn borrow_stream(&self, stream: *mut c_void) -> Result<Stream, Error> {
        self.expect_live("use another stream")?;
        // SAFETY: passed on to the caller.
        unsafe { self.backend.sibling(Some(stream)) }.map(Self::new)
    }

    /// Another library's memory as a buffer, with no copy. It must start at a multiple of 16 bytes. Dropping the
    /// buffer does not free it.
    ///
    /// # Safety
    ///
    /// This device must have `len` valid elements at `address` until the work that uses the buffer has ended, and
    /// the owner's own work on them must be ordered with that. The usual way is to do both on one stream.
    pub unsafe fn borrow_buffer<T: DeviceCopy>(
        &self,
        address: u64,
        len: usize,
    ) -> Result<Buffer<[T]>, Error> {
        let (address, layout) = locate::<T>(address, len)?;
        Ok(Buffer::all_of(Memory::at(&self.backend, address, layout, Kind::Borrowed), len))
    }
}

/// Refuses what a kernel cannot take as it is. An empty slice, which may be null, gets an address.
fn locate<T>(address: u64, len: usize) -> Result<(u64, Layout), Error> {
    let layout = Layout::array::<T>(len).and_then(|layout| layout.align_to(MIN_ALIGN));
    let layout = layout.map_err(|_| Error::Unusable(format!("no memory can hold its {len} elements")))?;
    let align = layout.align();
    match layout.size() {
        0 => Ok((align.max(Memory::ALIGN) as u64, layout)),
        _ if address.is_multiple_of(align as u64) => Ok((address, layout)),
        _ => Err(Error::Unusable(format!(
            "it starts at {address:#x}, which is not a multiple of {align} bytes"
        ))),
    }
}
