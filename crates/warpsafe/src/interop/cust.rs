//! Launches on the streams and buffers of [cust](::cust), with no copy.

use super::Lender;
use super::slices::slices;
use crate::argument::Binder;
use crate::*;
use ::cust::memory::{DeviceBuffer, DeviceCopy as CustCopy, DeviceSlice};
use warpsafe_device::kernel::RawBuffer;

impl Device {
    /// The GPU of `stream`, with that stream as its queue. It needs the feature `cust`.
    ///
    /// A launch takes a `DeviceBuffer` or a `DeviceSlice` where it takes a [`Buffer`], and through [`matrix`] as a
    /// matrix. A kernel's failure comes back from [`synchronize`](Self::synchronize), not from the stream's own.
    ///
    /// # Safety
    ///
    /// As [`on_stream`](Self::on_stream). A buffer of cust's that is passed to a launch must be on that GPU. Until
    /// the launch has ended, it must not be freed, and only work on this stream may write it, or read it if it is an
    /// output.
    pub unsafe fn from_cust(stream: &::cust::stream::Stream) -> Result<Self, Error> {
        // SAFETY: passed on to the caller.
        Ok(Self { lender: Lender::Cust, ..unsafe { Self::on_stream(stream.as_inner().cast()) }? })
    }
}

impl Binder<'_> {
    fn read_custs<T: CustCopy>(&mut self, slice: &DeviceSlice<T>) -> Result<RawBuffer<usize>, Error> {
        self.expect_cust()?.borrow::<T>(slice.as_device_ptr().as_raw(), slice.len(), false)
    }

    fn write_custs<T: CustCopy>(&mut self, slice: &DeviceSlice<T>) -> Result<RawBuffer<usize>, Error> {
        self.expect_cust()?.borrow::<T>(slice.as_device_ptr().as_raw(), slice.len(), true)
    }

    fn expect_cust(&mut self) -> Result<&mut Self, Error> {
        self.device.expect_live("keep another library's buffer")?;
        match self.device.lender {
            Lender::Cust => Ok(self),
            _ => Err(Error::Unusable(format!(
                "it is cust's, but `Device::from_cust` did not make {}",
                self.device
            ))),
        }
    }
}

slices!(read_custs, write_custs, T: CustCopy; DeviceBuffer<T>, DeviceSlice<T>);
