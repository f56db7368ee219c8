//! Launches on the streams and buffers of [cust](::cust), with no copy. It needs the feature `cust`.
//!
//! | Parameter | Argument, for a `DeviceBuffer` or a `DeviceSlice` |
//! |---|---|
//! | `Global<[T]>` | `&buffer` |
//! | `Output<[T]>`, `HandOff<T>` | `&mut buffer` |
//! | `Global<Matrix<T>>` | [`matrix`]`(&buffer, rows, cols)` |
//! | `Output<Matrix<T>>` | [`matrix`]`(&mut buffer, rows, cols)` |

use crate::argument::{Binder, arguments};
use crate::buffer::{Memory, matrix_of};
use crate::*;
use ::cust::memory::{DeviceBuffer, DeviceSlice};
use ::cust::stream::Stream;
use std::ops::Range;
use warpsafe_device::kernel::{RawBuffer, Rectangle};

/// What the compiler takes the start of a buffer to be aligned to.
const MIN_ALIGN: usize = 16;

impl Device {
    /// The GPU of `stream`, with that stream as its queue. It takes cust's buffers as well as its own.
    ///
    /// A kernel's failure comes back from [`synchronize`](Self::synchronize), not from the stream's own.
    ///
    /// # Safety
    ///
    /// The stream must outlive the device and the buffers that it makes. A buffer of cust's that is passed
    /// to a launch must be on that GPU. Until the launch has ended, it must not be freed, and only work on
    /// this stream may write it, or read it if it is an output.
    pub unsafe fn from_cust(stream: &Stream) -> Result<Self, Error> {
        // SAFETY: passed on to the caller.
        let mut device = unsafe { Self::on_stream(stream.as_inner().cast()) }?;
        device.is_custs = true;
        Ok(device)
    }
}

/// See [`matrix`].
pub struct AsMatrix<B>(B, usize, usize);

/// Passes all of `buffer` as `rows` rows of `cols`.
pub fn matrix<B>(buffer: B, rows: usize, cols: usize) -> AsMatrix<B> {
    AsMatrix(buffer, rows, cols)
}

/// The bytes of cust's in one launch, and whether each range is written. Its slices can overlap.
#[derive(Default)]
pub(crate) struct Loans {
    ranges: [(Range<u64>, bool); 12],
    count: usize,
}

impl Binder<'_> {
    fn borrow<T: ::cust::memory::DeviceCopy>(
        &mut self,
        slice: &DeviceSlice<T>,
        is_written: bool,
    ) -> Result<RawBuffer<usize>, Error> {
        let refuse = |why: String| Err(Error::LentBuffer(why));
        let (len, align) = (slice.len(), align_of::<T>().max(MIN_ALIGN));
        let bytes = (len * size_of::<T>()) as u64;
        // cust's empty buffers are null.
        let start = if bytes == 0 { align.max(Memory::ALIGN) as u64 } else { slice.as_device_ptr().as_raw() };
        let clashes = |(other, is_output): &(Range<u64>, bool)| {
            (is_written || *is_output) && other.start.max(start) < other.end.min(start + bytes)
        };
        if !self.device.is_custs {
            return refuse(format!("it is cust's, but `Device::from_cust` did not make {}", self.device));
        } else if !start.is_multiple_of(align as u64) {
            return refuse(format!("it starts at {start:#x}, which is not a multiple of {align} bytes"));
        } else if self.loans.ranges.iter().any(clashes) {
            return refuse("it overlaps another argument, and one of the two is an output".into());
        }
        self.loans.ranges[self.loans.count] = (start..start + bytes, is_written);
        self.loans.count += 1;
        Ok(RawBuffer { address: start, extent: len })
    }
}

fn shaped(raw: RawBuffer<usize>, rows: usize, cols: usize) -> Result<RawBuffer<Rectangle>, Error> {
    Ok(RawBuffer { address: raw.address, extent: matrix_of(raw.extent, rows, cols)? })
}

macro_rules! buffers {
    ($($Buffer:ident)*) => {$(arguments! {
        [T: DeviceCopy + ::cust::memory::DeviceCopy] &$Buffer<T> => Global<'a, [T]>,
            |buffer, binder| binder.borrow(buffer, false);
        [T: DeviceCopy + ::cust::memory::DeviceCopy] &mut $Buffer<T> => Output<'a, [T]>,
            |buffer, binder| binder.borrow(buffer, true);
        [T: DeviceCopy + ::cust::memory::DeviceCopy] &mut $Buffer<T> => HandOff<'a, T>,
            |buffer, binder| binder.borrow(buffer, true).and_then(|raw| binder.hand_off(raw));
        [T: DeviceCopy + ::cust::memory::DeviceCopy] AsMatrix<&$Buffer<T>> => Global<'a, Matrix<T>>,
            |matrix, binder| shaped(binder.borrow(matrix.0, false)?, matrix.1, matrix.2);
        [T: DeviceCopy + ::cust::memory::DeviceCopy] AsMatrix<&mut $Buffer<T>> => Output<'a, Matrix<T>>,
            |matrix, binder| shaped(binder.borrow(matrix.0, true)?, matrix.1, matrix.2);
    })*};
}
buffers!(DeviceBuffer DeviceSlice);
