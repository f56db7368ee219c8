//! Global memory, as the host owns it.

use crate::backend::{Backend, Region};
use crate::memory::{Kind, Memory};
use crate::{Bits, Error, Launch, Matrix, Shape};
use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use warpsafe_device::kernel::Rectangle;

/// An array or a [`Matrix`] in one device's global memory. It is always initialised.
///
/// It may be dropped while launches that use it are still running.
pub struct Buffer<T: Shape + ?Sized> {
    pub(crate) memory: Arc<Memory>,
    pub(crate) region: Region,
    pub(crate) extent: T::Extent,
    /// False for a part of another buffer.
    is_whole: bool,
    elements: PhantomData<Box<T>>,
}

impl<T: Shape + ?Sized> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        T::slots(self.extent)
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the first element is in the device's memory. To give it to another library, use
    /// [`Device::lend`](crate::Device::lend), which also orders that library's work.
    pub fn address(&self) -> u64 {
        self.region.address
    }

    /// The start of the same memory as `len` elements of another type, with whatever bytes it holds.
    ///
    /// It gives `self` back if the memory that the buffer was first made with is too small, or is not aligned.
    pub fn recycle<U: Bits>(self, len: usize) -> Result<Buffer<[U]>, Self>
    where
        T::Elem: Bits,
    {
        let fits = len.checked_mul(size_of::<U>()).is_some_and(|bytes| bytes <= self.memory.layout.size());
        if !self.is_whole || !fits || align_of::<U>() > self.memory.layout.align() {
            return Err(self);
        }
        Ok(Buffer::all_of(self.memory, len))
    }

    /// Some of the same memory, which must hold valid elements before it is read.
    pub(crate) fn part<U: Shape + ?Sized>(&self, region: Region, extent: U::Extent) -> Buffer<U> {
        Buffer { memory: self.memory.clone(), region, extent, is_whole: false, elements: PhantomData }
    }

    /// The same bytes, in the same rows, only to be copied.
    pub(crate) fn as_bytes(&self) -> Buffer<[u8]> {
        self.part(self.region, self.region.bytes())
    }

    /// A new buffer of the same shape and pitch. The caller initialises it.
    pub(crate) fn uninitialised_twin(&self, stream: &Arc<dyn Backend>) -> Result<Self, Error> {
        let span = self.region.span();
        let twin = Buffer::<[u8]>::uninitialised(stream, (span.end - span.start) as usize, Kind::Device)?;
        Ok(twin.part(Region { address: twin.address(), ..self.region }, self.extent))
    }

    pub(crate) fn expect_len(&self, doing: &str, found: usize) -> Result<(), Error> {
        let error =
            || Error::Length { purpose: format!("{doing} this buffer"), needed: self.len() as u128, found };
        if found == self.len() { Ok(()) } else { Err(error()) }
    }
}

impl<T> Buffer<[T]> {
    /// The caller initialises it.
    pub(crate) fn uninitialised(stream: &Arc<dyn Backend>, len: usize, kind: Kind) -> Result<Self, Error> {
        let bytes = len as u128 * size_of::<T>() as u128;
        let layout = Layout::array::<T>(len).and_then(|layout| layout.align_to(Memory::ALIGN));
        let layout =
            layout.map_err(|_| Error::OutOfMemory { bytes, device: stream.properties().name.clone() })?;
        Ok(Self::all_of(Memory::new(stream, layout, kind)?, len))
    }

    pub(crate) fn all_of(memory: Arc<Memory>, len: usize) -> Self {
        let region = Region::line(memory.address, len * size_of::<T>());
        Self { memory, region, extent: len, is_whole: true, elements: PhantomData }
    }

    /// The same elements as `rows` rows of `cols`.
    pub fn into_matrix(self, rows: usize, cols: usize) -> Result<Buffer<Matrix<T>>, Error> {
        matrix_of(self.len(), rows, cols)?;
        self.into_pitched(rows, cols, cols)
    }

    /// The same memory as `rows` rows of `cols`, each of which starts `pitch` elements after the one before.
    pub fn into_pitched(self, rows: usize, cols: usize, pitch: usize) -> Result<Buffer<Matrix<T>>, Error> {
        let extent = rectangle(rows, cols, pitch)?;
        let needed = if rows == 0 { 0 } else { (rows - 1) * pitch + cols };
        if pitch < cols {
            return Err(Error::Argument {
                name: "pitch",
                problem: format!("is {pitch}, but a row has {cols} elements"),
            });
        } else if needed > self.len() {
            let purpose = format!("a {rows} x {cols} matrix with a pitch of {pitch}");
            return Err(Error::Length { purpose, needed: needed as u128, found: self.len() });
        }
        let region = region_of::<T>(self.region.address, extent);
        Ok(Buffer { memory: self.memory, region, extent, is_whole: self.is_whole, elements: PhantomData })
    }
}

/// `len` elements as `rows` rows of `cols`.
pub(crate) fn matrix_of(len: usize, rows: usize, cols: usize) -> Result<Rectangle, Error> {
    let needed = rows as u128 * cols as u128;
    if needed != len as u128 {
        return Err(Error::Length { purpose: format!("a {rows} x {cols} matrix"), needed, found: len });
    }
    rectangle(rows, cols, cols)
}

pub(crate) fn rectangle(rows: usize, cols: usize, pitch: usize) -> Result<Rectangle, Error> {
    Rectangle::new(rows, cols, pitch).ok_or(Error::MatrixSide(rows.max(cols).max(pitch)))
}

pub(crate) fn region_of<T>(address: u64, extent: Rectangle) -> Region {
    let bytes = |elements: usize| elements.saturating_mul(size_of::<T>());
    Region::plane(address, extent.rows(), bytes(extent.cols()), bytes(extent.pitch()))
}

impl<T> Buffer<Matrix<T>> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.extent.rows()
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.extent.cols()
    }

    /// The elements from the start of one row to the start of the next.
    pub fn pitch(&self) -> usize {
        self.extent.pitch()
    }

    /// One block for each tile of `rows` x `cols`.
    ///
    /// # Panics
    ///
    /// If `rows` or `cols` is 0.
    #[track_caller]
    pub fn tiles(&self, rows: usize, cols: usize) -> Launch {
        assert!(rows > 0 && cols > 0, "a tile of {rows} x {cols} covers nothing");
        Launch::Blocks(self.rows().div_ceil(rows) * self.cols().div_ceil(cols))
    }
}

impl<T: Shape + ?Sized> fmt::Debug for Buffer<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let device = &self.memory.home.properties().name;
        out.debug_struct("Buffer").field("len", &self.len()).field("device", device).finish()
    }
}
