//! What a kernel tells the checker. Without one, each access only tests a word of its address.
#![allow(missing_docs)]

use super::HostAddress;
use super::executor::{Lease, current, executor, is_running};
use crate::arch::{Level, Touch};
use core::panic::Location;

/// A place in the source.
pub type Site = &'static Location<'static>;

/// A buffer or an allocation in shared memory.
pub struct Memory<'a> {
    pub start: *mut u8,
    pub element_bytes: usize,
    /// A line is one row.
    pub rows: usize,
    pub cols: usize,
    /// 0 for a line.
    pub pitch: usize,
    pub is_writable: bool,
    /// For shared memory, what keeps it and where it was allocated.
    pub shared: Option<(&'a Lease, Site)>,
}

pub struct Access {
    /// Null for a lane that sits this one out.
    pub pointer: *const u8,
    pub bytes: usize,
    pub align: usize,
    pub touch: Touch,
    pub site: Site,
}

/// Where a pointer came from.
#[derive(Clone, Copy)]
pub struct Origin {
    /// What the executor calls the memory.
    pub number: u32,
    pub is_raw: bool,
    pub is_read_view: bool,
    /// The copy engine or the tensor cores make the access, in no thread's request.
    pub is_bulk: bool,
}

/// An address's tag holds the memory's number, three flags, and above them the block that owns it.
pub const NUMBERS: u64 = u16::MAX as u64;
const ATOMIC_VIEW: u64 = 1 << 16;
const READ_VIEW: u64 = 1 << 17;
const BULK: u64 = 1 << 18;
pub(super) const OWNER_SHIFT: u32 = 19;

#[inline]
#[track_caller]
pub fn site() -> Site {
    Location::caller()
}

#[inline(always)]
fn is_checked() -> bool {
    is_running() && current().is_checked
}

impl<const SHARED: bool> HostAddress<SHARED> {
    /// The start of new memory, which has the `extent` of a view.
    #[inline(always)]
    pub fn watched<T>(self, extent: [usize; 3], is_writable: bool, shared: Option<(&Lease, Site)>) -> Self {
        #[cold]
        #[inline(never)]
        fn register(memory: Memory) -> u64 {
            executor().register(&memory).into()
        }
        let ([rows, cols, pitch], start, element_bytes) = (extent, self.pointer, size_of::<T>());
        match is_checked() {
            true => {
                self.tagged(register(Memory { start, element_bytes, rows, cols, pitch, is_writable, shared }))
            }
            false => self,
        }
    }

    #[inline(always)]
    fn tagged(self, bits: u64) -> Self {
        Self { tag: self.tag | bits, ..self }
    }

    /// Indexing such a view is no access.
    #[inline(always)]
    pub fn of_atomics(self) -> Self {
        self.tagged(ATOMIC_VIEW)
    }

    #[inline(always)]
    pub fn of_read_view(self) -> Self {
        self.tagged(if self.tag & ATOMIC_VIEW == 0 { READ_VIEW } else { 0 })
    }

    #[inline(always)]
    pub(super) fn in_bulk(self) -> Self {
        self.tagged(BULK)
    }

    #[inline(always)]
    pub(super) fn tell<T>(self, pointer: *const T, touch: Touch, is_raw: bool, site: Site) {
        if self.tag & NUMBERS != 0 {
            tell(self.tag, pointer, touch, is_raw, site);
        }
    }
}

#[cold]
#[inline(never)]
fn tell<T>(tag: u64, pointer: *const T, touch: Touch, is_raw: bool, site: Site) {
    if is_raw || tag & ATOMIC_VIEW == 0 {
        let origin = Origin {
            number: (tag & NUMBERS) as u32,
            is_raw,
            is_read_view: tag & READ_VIEW != 0,
            is_bulk: tag & BULK != 0,
        };
        executor().access(origin, &access(pointer, touch, site));
    }
}

#[inline]
fn access<T>(pointer: *const T, touch: Touch, site: Site) -> Access {
    Access { pointer: pointer.cast(), bytes: size_of::<T>(), align: align_of::<T>(), touch, site }
}

/// Runs one atomic `operation` on `pointer`, among the threads of a team.
#[inline]
#[track_caller]
pub fn atomically<T, R>(
    pointer: *mut T,
    _team: Level,
    touch: Touch,
    operation: impl FnOnce(*mut T) -> R,
) -> R {
    #[cold]
    #[inline(never)]
    fn checked<R>(access: Access, operation: impl FnOnce() -> R) -> R {
        let (mut operation, mut result) = (Some(operation), None);
        executor().atomic(&access, &mut || result = operation.take().map(|operation| operation()));
        result.expect("the executor runs it")
    }
    match is_running() && executor().pause() {
        true => checked(access(pointer, touch, site()), move || operation(pointer)),
        false => operation(pointer),
    }
}

#[inline]
pub fn note_fence() {
    if is_checked() {
        executor().fence();
    }
}

#[inline]
pub fn note_in_order() {
    if is_checked() {
        executor().in_order();
    }
}
