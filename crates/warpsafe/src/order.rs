//! Puts a piece of work after all that it would race with, on whichever stream that is.
//!
//! The locks, not the borrows, make this sound: a graph writes buffers that it does not borrow.

use crate::backend::{Backend, Command, Ticket};
use crate::memory::{Memory, Uses, overlap};
use crate::{Buffer, Device, Error, Shape};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, MutexGuard};

/// As many as a kernel has parameters.
const INLINE: usize = 12;

pub struct Access<'a> {
    /// `None` for another library's memory, which that library orders.
    pub memory: Option<Cow<'a, Arc<Memory>>>,
    pub bytes: Range<u64>,
    pub is_write: bool,
}

impl<'a> Access<'a> {
    #[inline]
    pub fn of<T: Shape + ?Sized>(buffer: &'a Buffer<T>, is_write: bool) -> Self {
        Self { memory: Some(Cow::Borrowed(&buffer.memory)), bytes: buffer.region.span(), is_write }
    }

    /// The same access, which keeps the memory.
    pub fn keep(&self) -> Access<'static> {
        let memory = self.memory.as_deref().cloned().map(Cow::Owned);
        Access { memory, bytes: self.bytes.clone(), is_write: self.is_write }
    }

    #[inline]
    pub fn key(&self) -> Option<*const Memory> {
        self.memory.as_deref().map(Arc::as_ptr)
    }
}

/// What one piece of work reads and writes. They are in the order in which their locks are taken.
#[derive(Default)]
pub struct Accesses<'a>(pub SmallVec<[Access<'a>; INLINE]>);

impl<'a> Accesses<'a> {
    #[inline(always)]
    pub fn add(&mut self, device: &Device, new: Access<'a>) -> Result<(), Error> {
        if let Some(memory) = &new.memory {
            memory.expect_on(&device.backend)?;
        }
        let mut place = 0;
        for old in &self.0 {
            if (old.is_write | new.is_write) & overlap(&old.bytes, &new.bytes) {
                return Err(unusable("it overlaps another argument, and one of the two is an output"));
            }
            place += usize::from(old.key() <= new.key());
        }
        self.0.push(new);
        let all = &mut *self.0;
        (place + 1..all.len()).rev().for_each(|last| all.swap(last - 1, last));
        Ok(())
    }

    /// `work` queues its commands on `stream`, and says where they end.
    pub fn around(
        &self,
        stream: &Arc<dyn Backend>,
        work: impl FnOnce() -> Result<Ticket, Error>,
    ) -> Result<(), Error> {
        let mut turn = Turn { stream, locked: SmallVec::new(), end: None };
        for group in self.0.chunk_by(|a, b| a.key() == b.key()) {
            let Some(mut uses) = group[0].memory.as_deref().map(|memory| memory.uses()) else { continue };
            if uses.is_open {
                return Err(unusable("it is pinned memory that the host has open. Drop the `Open`"));
            }
            if !uses.are_few_and_on(stream) {
                uses.make_room(stream)?;
                group.iter().try_for_each(|access| uses.wait(stream, &access.bytes, access.is_write))?;
            }
            turn.locked.push((uses, group));
        }
        work().map(|ticket| turn.end = Some(ticket))
    }
}

#[cold]
fn unusable(why: &str) -> Error {
    Error::Unusable(why.into())
}

/// Notes the uses on drop, since work that fails or panics may have queued something.
struct Turn<'a> {
    stream: &'a Arc<dyn Backend>,
    end: Option<Ticket>,
    locked: SmallVec<[(MutexGuard<'a, Uses>, &'a [Access<'a>]); INLINE]>,
}

impl Drop for Turn<'_> {
    #[inline]
    fn drop(&mut self) {
        let ticket = self.end.unwrap_or_else(|| self.stream.ticket());
        while let Some((mut uses, group)) = self.locked.pop() {
            group.iter().for_each(|access| uses.add(self.stream, ticket, &access.bytes, access.is_write));
        }
    }
}

impl Device {
    /// Queues `command`, or adds it to the graph that is being captured.
    ///
    /// # Safety
    ///
    /// `accesses` must hold all that the command uses, but for host memory that is waited for.
    pub(crate) unsafe fn submit(&self, command: Command, accesses: &Accesses) -> Result<(), Error> {
        match &self.capture {
            // SAFETY: passed on to the caller.
            Some(capture) => unsafe { capture.lock().unwrap().add(&*self.backend, command, accesses) },
            // SAFETY: passed on to the caller.
            None => accesses.around(&self.backend, || unsafe { self.backend.run(&command) }),
        }
    }
}
