//! Making buffers, and moving data to, from and between them.

use crate::backend::{Command, Region};
use crate::memory::Kind;
use crate::order::{Access, Accesses};
use crate::{Bits, Buffer, Device, DeviceCopy, Error, Matrix, Shape};

/// A row of a pitched matrix starts on a line of the cache.
const ROW_ALIGN: usize = 128;

impl Device {
    /// A new buffer with a copy of `data`.
    pub fn upload<T: DeviceCopy>(&self, data: &[T]) -> Result<Buffer<[T]>, Error> {
        let mut buffer = Buffer::uninitialised(&self.backend, data.len(), Kind::Device)?;
        self.overwrite(&mut buffer, data)?;
        Ok(buffer)
    }

    /// A new buffer of `len` zeroed elements. It does not wait: the stream allocates it, in order.
    pub fn zeros<T: Bits>(&self, len: usize) -> Result<Buffer<[T]>, Error> {
        let mut buffer = Buffer::uninitialised(&self.backend, len, Kind::Device)?;
        if self.capture.is_some() {
            // It can be read before the first replay.
            Self::new(self.backend.clone()).clear(&mut buffer)?;
        }
        self.clear(&mut buffer)?;
        Ok(buffer)
    }

    /// A new zeroed matrix, whose rows are padded so that each starts at a multiple of 128 bytes.
    pub fn pitched<T: Bits>(&self, rows: usize, cols: usize) -> Result<Buffer<Matrix<T>>, Error> {
        let step = ROW_ALIGN >> (size_of::<T>() | ROW_ALIGN).trailing_zeros();
        let pitch = cols.checked_next_multiple_of(step).unwrap_or(cols);
        crate::buffer::rectangle(rows, cols, pitch)?;
        self.zeros(rows * pitch)?.into_pitched(rows, cols, pitch)
    }

    /// Replaces all of `buffer`'s elements with `data`, after the work that is queued, and waits.
    pub fn overwrite<T>(&self, buffer: &mut Buffer<T>, data: &[T::Elem]) -> Result<(), Error>
    where
        T: Shape<Elem: DeviceCopy> + ?Sized,
    {
        buffer.expect_len("overwriting", data.len())?;
        // SAFETY: both sides have this many bytes.
        unsafe { self.exchange(buffer, data.as_ptr().expose_provenance(), true) }
    }

    /// Waits for the work that is queued, then copies `buffer`'s elements, row by row.
    pub fn download<T: Shape<Elem: DeviceCopy> + ?Sized>(
        &self,
        buffer: &Buffer<T>,
    ) -> Result<Vec<T::Elem>, Error> {
        let mut data = Vec::<T::Elem>::new();
        let no_room =
            |_| Error::OutOfMemory { bytes: buffer.region.bytes() as u128, device: "the host".into() };
        data.try_reserve_exact(buffer.len()).map_err(no_room)?;
        // SAFETY: both sides have this many bytes, and a buffer holds valid elements.
        unsafe {
            self.exchange(buffer, data.as_mut_ptr().expose_provenance(), false)?;
            data.set_len(buffer.len());
        }
        Ok(data)
    }

    /// As [`download`](Self::download), into memory that is already there.
    pub fn download_into<T>(&self, buffer: &Buffer<T>, data: &mut [T::Elem]) -> Result<(), Error>
    where
        T: Shape<Elem: DeviceCopy> + ?Sized,
    {
        buffer.expect_len("downloading", data.len())?;
        // SAFETY: both sides have this many bytes, and a buffer holds valid elements.
        unsafe { self.exchange(buffer, data.as_mut_ptr().expose_provenance(), false) }
    }

    /// # Safety
    ///
    /// The host must have as many bytes at `host` as `buffer` has.
    unsafe fn exchange<T: Shape + ?Sized>(
        &self,
        buffer: &Buffer<T>,
        host: usize,
        is_write: bool,
    ) -> Result<(), Error> {
        self.expect_live(
            "copy to or from ordinary host memory. Use `pinned` memory, or copy between replays",
        )?;
        let mut accesses = Accesses::default();
        accesses.add(self, Access::of(buffer, is_write))?;
        let host = Region::line(host as u64, buffer.region.bytes());
        let (from, to) = if is_write { (host, buffer.region) } else { (buffer.region, host) };
        // SAFETY: passed on to the caller, whose memory is waited for.
        let queued = unsafe { self.copy_bytes(from, to, false, &accesses) };
        self.synchronize().and(queued)
    }

    /// Queues the zeroing of all of `buffer`.
    pub fn clear<T: Shape<Elem: Bits> + ?Sized>(&self, buffer: &mut Buffer<T>) -> Result<(), Error> {
        let mut accesses = Accesses::default();
        accesses.add(self, Access::of(buffer, true))?;
        match buffer.region.bytes() {
            0 => Ok(()),
            // SAFETY: zeros are valid `Bits`.
            _ => unsafe { self.submit(Command::Zero(buffer.region), &accesses) },
        }
    }

    /// Queues a copy between two buffers of one length, row by row. Either may be [`Pinned`](crate::Pinned).
    pub fn copy<A, B>(&self, from: &Buffer<A>, to: &mut Buffer<B>) -> Result<(), Error>
    where
        A: Shape<Elem: DeviceCopy> + ?Sized,
        B: Shape<Elem = A::Elem> + ?Sized,
    {
        let mut accesses = Accesses::default();
        accesses.add(self, Access::of(from, false))?;
        accesses.add(self, Access::of(to, true))?;
        to.expect_len("overwriting", from.len())?;
        let is_within_device = from.memory.kind == Kind::Device && to.memory.kind == Kind::Device;
        // SAFETY: they are two buffers of this many bytes.
        unsafe { self.copy_bytes(from.region, to.region, is_within_device, &accesses) }
    }

    /// # Safety
    ///
    /// As [`submit`](Self::submit), and the two must have as many bytes.
    #[inline]
    unsafe fn copy_bytes(
        &self,
        from: Region,
        to: Region,
        is_within_device: bool,
        accesses: &Accesses,
    ) -> Result<(), Error> {
        let (from, to) = (from.in_rows_of(to), to.in_rows_of(from));
        if from.rows != to.rows {
            let problem =
                format!("has {} rows and the source has {}, and both have gaps", to.rows, from.rows);
            return Err(Error::Argument { name: "to", problem });
        }
        match from.bytes() {
            0 => Ok(()),
            // SAFETY: passed on to the caller.
            _ => unsafe { self.submit(Command::Copy { from, to, is_within_device }, accesses) },
        }
    }
}
