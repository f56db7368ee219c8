//! Host memory that a GPU copies to and from in the background.

use crate::memory::{Kind, Memory};
use crate::{Bits, Buffer, Device, Error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr;

/// A [`Buffer`] in the host's memory. [`Device::copy`] takes it on either side, and does not wait.
///
/// The host gets at the elements through [`open`](Self::open). Dropping it waits for the work that uses it.
#[derive(Debug)]
pub struct Pinned<T>(Buffer<[T]>);

impl Device {
    /// `len` zeroed elements of pinned memory. It is slow to allocate, so keep it.
    pub fn pinned<T: Bits>(&self, len: usize) -> Result<Pinned<T>, Error> {
        let buffer = Buffer::uninitialised(&self.backend, len, Kind::Pinned)?;
        // SAFETY: it is new host memory, and zeros are valid `Bits`.
        unsafe { elements_of(&buffer).cast::<T>().write_bytes(0, len) };
        Ok(Pinned(buffer))
    }
}

fn elements_of<T>(buffer: &Buffer<[T]>) -> *mut [T] {
    ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(buffer.address() as usize), buffer.len())
}

impl<T: Bits> Pinned<T> {
    /// Waits for the work that uses this memory, and gives its elements. It returns the first failure in that work.
    pub fn open(&mut self) -> Result<Open<'_, T>, Error> {
        let memory = &*self.0.memory;
        let mut uses = memory.uses();
        if memory.kind != Kind::Pinned {
            return Err(Error::Unusable(
                "a buffer on the device has been put in place of the pinned one".into(),
            ));
        } else if uses.is_open {
            return Err(Error::Unusable("it is pinned memory that the host already has open".into()));
        }
        uses.list.iter().try_for_each(|it| it.stream.finish(it.ticket, None))?;
        uses.list.clear();
        uses.is_open = true;
        Ok(Open { elements: elements_of(&self.0), memory, borrow: PhantomData })
    }
}

impl<T> Deref for Pinned<T> {
    type Target = Buffer<[T]>;

    fn deref(&self) -> &Buffer<[T]> {
        &self.0
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut Buffer<[T]> {
        &mut self.0
    }
}

/// The elements of a [`Pinned`], as a slice. Until it is dropped, a graph that uses them refuses to run.
pub struct Open<'a, T> {
    elements: *mut [T],
    memory: &'a Memory,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Deref for Open<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: no work uses them, and none is queued until this is dropped.
        unsafe { &*self.elements }
    }
}

impl<T> DerefMut for Open<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { &mut *self.elements }
    }
}

impl<T> Drop for Open<'_, T> {
    fn drop(&mut self) {
        self.memory.uses().is_open = false;
    }
}
