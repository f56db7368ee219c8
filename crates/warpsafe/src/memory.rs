//! An allocation, and the record of which streams use which of its bytes.

use crate::Error;
use crate::backend::{Backend, Ticket};
use smallvec::{SmallVec, smallvec};
use std::alloc::Layout;
use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Untyped memory. It is freed once it is dropped and its uses have ended.
pub struct Memory {
    /// The stream that made it, and initialised it.
    pub home: Arc<dyn Backend>,
    pub address: u64,
    pub layout: Layout,
    pub kind: Kind,
    uses: Mutex<Uses>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Device,
    Pinned,
    /// Another library frees it.
    Borrowed,
}

impl Memory {
    /// What CUDA gives. The CPU does the same, so that `try_cast` answers alike on both.
    pub const ALIGN: usize = 256;

    pub fn new(home: &Arc<dyn Backend>, layout: Layout, kind: Kind) -> Result<Arc<Self>, Error> {
        let address = match layout.size() {
            0 => layout.align() as u64,
            _ => home.allocate(layout, kind == Kind::Pinned)?,
        };
        Ok(Self::at(home, address, layout, kind))
    }

    pub fn at(home: &Arc<dyn Backend>, address: u64, layout: Layout, kind: Kind) -> Arc<Self> {
        Arc::new(Self { home: home.clone(), address, layout, kind, uses: Mutex::default() })
    }

    #[inline]
    pub fn expect_on(&self, user: &Arc<dyn Backend>) -> Result<(), Error> {
        if Arc::ptr_eq(&self.home, user) { Ok(()) } else { self.expect_sibling(&**user) }
    }

    fn expect_sibling(&self, user: &dyn Backend) -> Result<(), Error> {
        let (owner, user) = (self.home.properties(), user.properties());
        match ptr::eq(owner, user) {
            true => Ok(()),
            false => Err(Error::ForeignBuffer { owner: owner.name.clone(), user: user.name.clone() }),
        }
    }

    #[inline]
    pub fn uses(&self) -> MutexGuard<'_, Uses> {
        self.uses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.layout.size() == 0 || self.kind == Kind::Borrowed {
            return;
        }
        let (uses, is_pinned) = (self.uses(), self.kind == Kind::Pinned);
        let last = uses.list.last().map_or(&self.home, |last| &last.stream);
        let is_over = match is_pinned {
            true => uses.list.iter().try_for_each(|it| it.stream.reach(it.ticket, None)),
            false => uses.wait(last, &(0..u64::MAX), true),
        };
        // Only a lost GPU refuses to wait.
        if is_over.is_ok() {
            // SAFETY: this device allocated it, and nothing else frees it. Its uses are over before `last` gets here.
            unsafe { last.free(self.address, self.layout, is_pinned) }
        }
    }
}

/// The work on one allocation that may not have ended.
#[derive(Default)]
pub struct Uses {
    pub list: SmallVec<[Use; 2]>,
    /// Whether the host holds a reference to the elements.
    pub is_open: bool,
}

#[derive(Clone)]
pub struct Use {
    pub stream: Arc<dyn Backend>,
    pub ticket: Ticket,
    bytes: Range<u64>,
    is_write: bool,
}

#[inline]
pub fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

impl Uses {
    /// With this many, one stream waits for them all and stands in for them.
    const MAX: usize = 64;

    /// Then there is nothing to wait for.
    #[inline]
    pub fn are_few_and_on(&self, stream: &Arc<dyn Backend>) -> bool {
        self.list.len() < Self::MAX && self.list.iter().all(|it| Arc::ptr_eq(&it.stream, stream))
    }

    /// Has `stream` wait for what it would race with.
    pub fn wait(&self, stream: &Arc<dyn Backend>, bytes: &Range<u64>, is_write: bool) -> Result<(), Error> {
        let clashes = |other: &&Use| {
            !Arc::ptr_eq(&other.stream, stream)
                && (is_write || other.is_write)
                && overlap(&other.bytes, bytes)
        };
        self.list
            .iter()
            .filter(clashes)
            .try_for_each(|other| stream.follow(&*other.stream, other.ticket, None))
    }

    pub fn make_room(&mut self, stream: &Arc<dyn Backend>) -> Result<(), Error> {
        if self.list.len() >= Self::MAX {
            let bytes = 0..u64::MAX;
            self.wait(stream, &bytes, true)?;
            self.list =
                smallvec![Use { stream: stream.clone(), ticket: stream.ticket(), bytes, is_write: true }];
        }
        Ok(())
    }

    /// `stream` must have waited for these bytes.
    #[inline]
    pub fn add(&mut self, stream: &Arc<dyn Backend>, ticket: Ticket, bytes: &Range<u64>, is_write: bool) {
        let is_same = |old: &&mut Use| {
            Arc::ptr_eq(&old.stream, stream) && (&old.bytes, old.is_write) == (bytes, is_write)
        };
        match self.list.iter_mut().find(is_same) {
            Some(same) => same.ticket = ticket,
            None => self.add_new(stream, ticket, bytes, is_write),
        }
    }

    fn add_new(&mut self, stream: &Arc<dyn Backend>, ticket: Ticket, bytes: &Range<u64>, is_write: bool) {
        let is_covered = |old: &Use| is_write && bytes.start <= old.bytes.start && old.bytes.end <= bytes.end;
        self.list.retain(|old| !is_covered(old) && !old.stream.is_past(old.ticket));
        self.list.push(Use { stream: stream.clone(), ticket, bytes: bytes.clone(), is_write });
    }
}
