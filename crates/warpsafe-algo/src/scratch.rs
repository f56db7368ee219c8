//! Device memory that is kept from one call to the next, since allocating costs more than a small kernel.

use crate::{Algorithms, Result};
use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};
use warpsafe::Shape;
use warpsafe::prelude::*;

/// A smaller request takes this much, so that it can have any small buffer.
const MIN_BYTES: usize = 4096;
/// A request leaves alone a buffer that is more times its size than this.
const MAX_WASTE: usize = 4;

#[derive(Default)]
pub struct Pool {
    idle: RefCell<Vec<Buffer<[u8]>>>,
    zeros: Cell<Option<Buffer<[u64]>>>,
}

/// A buffer with arbitrary contents, which goes back to its pool.
pub struct Scratch<'a, T: Shape<Elem: Bits> + ?Sized> {
    buffer: Option<Buffer<T>>,
    capacity: usize,
    pool: &'a Pool,
}

impl Algorithms<'_> {
    pub(crate) fn scratch<T: Bits>(&self, len: usize) -> Result<Scratch<'_, [T]>> {
        let (bytes, mut idle) =
            (len.saturating_mul(size_of::<T>()).max(MIN_BYTES), self.pool.idle.borrow_mut());
        let fits = |&i: &usize| (bytes..=bytes.saturating_mul(MAX_WASTE)).contains(&idle[i].len());
        let memory = match (0..idle.len()).filter(fits).min_by_key(|&i| idle[i].len()) {
            Some(best) => idle.swap_remove(best),
            None => {
                // Otherwise growing inputs would leave a buffer of every size behind.
                idle.retain(|buffer| buffer.len() > bytes);
                self.device.zeros(bytes)?
            }
        };
        let capacity = memory.len();
        let buffer = memory.recycle(len).or_else(|_| self.device.zeros(len))?;
        Ok(Scratch { buffer: Some(buffer), capacity, pool: &self.pool })
    }

    pub(crate) fn zeroed_scratch<T: Bits>(&self, len: usize) -> Result<Scratch<'_, [T]>> {
        let mut scratch = self.scratch(len)?;
        self.device.clear(&mut scratch)?;
        Ok(scratch)
    }

    /// At least `len` zeros, without the launch that clearing takes.
    pub(crate) fn take_zeros(&self, len: usize) -> Result<Buffer<[u64]>> {
        self.pool.zeros.take().filter(|zeros| zeros.len() >= len).map_or_else(|| self.device.zeros(len), Ok)
    }

    /// The work that is queued must leave them zero.
    pub(crate) fn return_zeros(&self, zeros: Buffer<[u64]>) {
        self.pool.zeros.set(Some(zeros));
    }

    pub(crate) fn scratch_matrix<T: Bits>(&self, rows: usize, cols: usize) -> Result<Scratch<'_, Matrix<T>>> {
        self.scratch::<T>(rows * cols)?.reshape(rows, cols)
    }
}

impl<'a, T: Shape<Elem: Bits> + ?Sized> Scratch<'a, T> {
    /// The same elements in rows of another length.
    pub fn reshape(mut self, rows: usize, cols: usize) -> Result<Scratch<'a, Matrix<T::Elem>>> {
        let len = self.len();
        let flat = self.buffer.take().and_then(|buffer| buffer.recycle(len).ok());
        let buffer = flat.map(|flat| flat.into_matrix(rows, cols)).transpose()?;
        Ok(Scratch { buffer, capacity: self.capacity, pool: self.pool })
    }
}

impl<T: Shape<Elem: Bits> + ?Sized> Deref for Scratch<'_, T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        self.buffer.as_ref().expect("it is there until it is dropped")
    }
}

impl<T: Shape<Elem: Bits> + ?Sized> DerefMut for Scratch<'_, T> {
    fn deref_mut(&mut self) -> &mut Buffer<T> {
        self.buffer.as_mut().expect("it is there until it is dropped")
    }
}

impl<T: Shape<Elem: Bits> + ?Sized> Drop for Scratch<'_, T> {
    fn drop(&mut self) {
        let memory = self.buffer.take().and_then(|buffer| buffer.recycle(self.capacity).ok());
        self.pool.idle.borrow_mut().extend(memory);
    }
}

/// A result that stays on the device until it is asked for.
pub struct Value<'a, T: Bits> {
    pub(crate) device: &'a Device,
    pub(crate) element: Scratch<'a, [T]>,
}

impl<T: Bits> Value<'_, T> {
    /// Waits for the work that is queued, and returns the result.
    pub fn get(&self) -> Result<T> {
        Ok(self.device.download(self.buffer())?[0])
    }

    /// The result as a buffer of one element, which a kernel can read without a wait.
    pub fn buffer(&self) -> &Buffer<[T]> {
        &self.element
    }
}
