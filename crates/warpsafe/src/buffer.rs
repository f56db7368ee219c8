//! Global memory, as the host owns it.

use crate::backend::Backend;
use crate::{Bits, DeviceCopy, Error, Launch, Matrix, Shape};
use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use warpsafe_device::kernel::Rectangle;

/// An array or a [`Matrix`] in one device's global memory. It is always initialised.
///
/// It may be dropped while launches that use it are still running.
pub struct Buffer<T: Shape + ?Sized> {
    pub(crate) memory: Memory,
    pub(crate) extent: T::Extent,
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

    /// Where the first element is in the device's memory, for other libraries.
    pub fn address(&self) -> u64 {
        self.memory.address
    }

    /// The start of the same memory as `len` elements of another type, with whatever bytes it holds.
    ///
    /// It gives `self` back if the memory that the buffer was first made with is too small, or is not aligned.
    pub fn recycle<U: Bits>(self, len: usize) -> Result<Buffer<[U]>, Self>
    where
        T::Elem: Bits,
    {
        let fits = len.checked_mul(size_of::<U>()).is_some_and(|bytes| bytes <= self.memory.layout.size());
        if !fits || align_of::<U>() > self.memory.layout.align() {
            return Err(self);
        }
        Ok(Buffer { memory: self.memory, extent: len, elements: PhantomData })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len() * size_of::<T::Elem>()
    }

    pub(crate) fn expect_len(&self, found: usize) -> Result<(), Error> {
        let error =
            || Error::Length { purpose: "overwriting this buffer".into(), needed: self.len() as u128, found };
        if found == self.len() { Ok(()) } else { Err(error()) }
    }
}

impl<T: DeviceCopy> Buffer<[T]> {
    /// The caller initialises it.
    pub(crate) fn uninitialised(backend: &Arc<dyn Backend>, len: usize) -> Result<Self, Error> {
        let bytes = len as u128 * size_of::<T>() as u128;
        let layout = Layout::array::<T>(len).and_then(|layout| layout.align_to(Memory::ALIGN));
        let layout = layout.map_err(|_| Error::OutOfMemory { bytes, device: backend.name().into() })?;
        Ok(Self { memory: Memory::new(backend, layout)?, extent: len, elements: PhantomData })
    }

    /// The same elements as `rows` rows of `cols`.
    pub fn into_matrix(self, rows: usize, cols: usize) -> Result<Buffer<Matrix<T>>, Error> {
        let extent = matrix_of(self.len(), rows, cols)?;
        Ok(Buffer { memory: self.memory, extent, elements: PhantomData })
    }
}

/// `len` elements as `rows` rows of `cols`.
pub(crate) fn matrix_of(len: usize, rows: usize, cols: usize) -> Result<Rectangle, Error> {
    let needed = rows as u128 * cols as u128;
    if needed != len as u128 {
        return Err(Error::Length { purpose: format!("a {rows} x {cols} matrix"), needed, found: len });
    }
    Rectangle::new(rows, cols, cols).ok_or(Error::MatrixSide(rows.max(cols)))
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
        out.debug_struct("Buffer")
            .field("len", &self.len())
            .field("device", &self.memory.backend.name())
            .finish()
    }
}

/// Untyped device memory, freed on drop.
pub(crate) struct Memory {
    backend: Arc<dyn Backend>,
    pub address: u64,
    layout: Layout,
}

impl Memory {
    /// What CUDA gives. The CPU does the same, so that `try_cast` answers alike on both.
    pub const ALIGN: usize = 256;

    fn new(backend: &Arc<dyn Backend>, layout: Layout) -> Result<Self, Error> {
        let address = if layout.size() == 0 { layout.align() as u64 } else { backend.allocate(layout)? };
        Ok(Self { backend: backend.clone(), address, layout })
    }

    /// The address, if the memory is `user`'s.
    pub fn address_on(&self, user: &Arc<dyn Backend>) -> Result<u64, Error> {
        if !Arc::ptr_eq(&self.backend, user) {
            return Err(Error::ForeignBuffer { owner: self.backend.name().into(), user: user.name().into() });
        }
        Ok(self.address)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: this back end allocated it, and nothing else frees it.
            unsafe { self.backend.free(self.address, self.layout) }
        }
    }
}
