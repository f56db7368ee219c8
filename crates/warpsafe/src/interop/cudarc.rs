//! Launches on the streams and slices of [cudarc](::cudarc), with no copy.

use super::Lender;
use super::slices::slices;
use crate::argument::Binder;
use crate::*;
use ::cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, SyncOnDrop};
use std::sync::Arc;
use warpsafe_device::kernel::RawBuffer;

impl Device {
    /// The GPU of `stream`, with that stream as its queue. It needs the feature `cudarc`.
    ///
    /// A launch takes a `CudaSlice` or a view of that context where it takes a [`Buffer`], and through [`matrix`] as
    /// a matrix. cudarc's own events order it with that slice's other uses. A kernel's failure comes back from
    /// [`synchronize`](Self::synchronize), not from the stream's own.
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Self, Error> {
        // The default stream is that of the current context.
        let refuse = |error| Error::Driver { action: "use the stream", cause: format!("{error}") };
        stream.context().bind_to_thread().map_err(refuse)?;
        // SAFETY: the back end keeps the stream.
        let backend = unsafe { backend::gpu_on(stream.cu_stream().cast(), Box::new(stream.clone())) }?;
        Ok(Self { lender: Lender::Cudarc(stream.clone()), ..Self::new(backend) })
    }
}

impl<'a> Binder<'a> {
    fn read_cudarcs<T>(&mut self, slice: &'a impl DevicePtr<T>) -> Result<RawBuffer<usize>, Error> {
        let (len, stream) = (slice.len(), self.stream_for(slice.stream())?);
        self.keep::<T>(slice.device_ptr(stream), len, false)
    }

    fn write_cudarcs<T>(&mut self, slice: &'a mut impl DevicePtrMut<T>) -> Result<RawBuffer<usize>, Error> {
        let (len, stream) = (slice.len(), self.stream_for(slice.stream())?);
        self.keep::<T>(slice.device_ptr_mut(stream), len, true)
    }

    /// Each `CudaContext` decides for itself whether its slices need events.
    fn stream_for(&self, home: &CudaStream) -> Result<&'a CudaStream, Error> {
        self.device.expect_live("keep another library's buffer")?;
        match &self.device.lender {
            Lender::Cudarc(stream) if Arc::ptr_eq(stream.context(), home.context()) => Ok(stream),
            _ => Err(Error::Unusable(format!(
                "it is cudarc's, but `Device::from_cudarc` did not make {} from a stream of its `CudaContext`",
                self.device
            ))),
        }
    }

    /// Dropping `record` tells cudarc of the launch.
    fn keep<T>(
        &mut self,
        (address, record): (u64, SyncOnDrop<'a>),
        len: usize,
        is_write: bool,
    ) -> Result<RawBuffer<usize>, Error> {
        self.records.push(record);
        self.borrow::<T>(address, len, is_write)
    }
}

slices!(read_cudarcs, write_cudarcs, T: Sized; CudaSlice<T>, CudaViewMut<'_, T>);
crate::argument::arguments! {
    [T: DeviceCopy] &CudaView<'_, T> => Global<'a, [T]>, |view, binder| binder.read_cudarcs(view);
    [T: DeviceCopy] AsMatrix<&CudaView<'_, T>> => Global<'a, Matrix<T>>,
        |matrix, binder| super::slices::shaped(binder.read_cudarcs(matrix.0)?, matrix.1, matrix.2);
}
