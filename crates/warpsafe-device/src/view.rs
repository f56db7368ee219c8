//! The arithmetic under every pointer type, once for both address spaces. A view grants nothing:
//! the pointer types say who may use it.

use crate::arch::{self, Address, Collective, Level, Operation, fail, note, on_cpu};
use crate::index::Position;
use crate::shape::Extent;
use crate::team::{count, rank};
use crate::{Line, Matrix, Plane, Pointee, Shape, Team, Thread};
use core::mem::MaybeUninit;
use core::ops::Range;

/// An address, and the sizes of the `T` there.
pub struct View<A, T: Pointee + ?Sized> {
    pub address: A,
    pub extent: T::Extent,
}

impl<A: Copy, T: Pointee + ?Sized> Copy for View<A, T> {}

impl<A: Copy, T: Pointee + ?Sized> Clone for View<A, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: Address, T: Pointee + ?Sized> View<A, T> {
    /// This view as an operand of team `O`, with members `M` and two more operands.
    #[inline]
    #[track_caller]
    pub fn collective<M: Team, O: Team>(self, operation: Operation, a: usize, b: usize) -> Collective {
        self.address.check_owner();
        let [x, y, z] = self.extent.words();
        let operands = [self.address.bits(), x, y, z, a as u64, b as u64];
        Collective { operands, ..Collective::of::<M>(O::LEVEL, operation) }
    }

    /// Makes sure that all of `O` divides this view among its `M` in the same way.
    #[inline(always)]
    #[track_caller]
    pub fn agree<M: Team, O: Team>(self, operation: Operation, a: usize, b: usize) {
        arch::divide(&self.collective::<M, O>(operation, a, b), A::SHARED);
    }
}

impl<A: Address, T: Shape + ?Sized> View<A, T> {
    #[inline]
    pub fn element(self, offset: usize) -> *mut T::Elem {
        self.address.pointer().cast::<T::Elem>().wrapping_add(offset)
    }

    /// As [`element`](Self::element), in a form that the compiler knows is not null.
    ///
    /// # Safety
    ///
    /// The element must be in bounds.
    #[inline]
    pub unsafe fn non_null_element(self, offset: usize) -> *mut T::Elem {
        if T::IS_SLICE {
            // SAFETY: passed on to the caller.
            return unsafe { self.element(0).add(offset) };
        }
        // LLVM splits an offset that is a sum, and forgets that it was in bounds.
        self.address.offset(offset.wrapping_mul(size_of::<T::Elem>())).pointer().cast()
    }

    /// The `U` that starts at element `offset`.
    #[inline]
    pub fn part<U: Pointee + ?Sized>(self, offset: usize, extent: U::Extent) -> View<A, U> {
        View { address: self.address.offset(offset.wrapping_mul(size_of::<T::Elem>())), extent }
    }

    #[inline]
    fn is_aligned_for<U>(self) -> bool {
        align_of::<U>() <= align_of::<T::Elem>() || self.address.bits().is_multiple_of(align_of::<U>() as u64)
    }

    #[inline]
    #[track_caller]
    pub fn index(self, at: impl Position<T>) -> *mut T::Elem {
        if !at.is_within(self.extent) {
            at.out_of_bounds(self.extent);
        }
        self.element(at.offset(self.extent))
    }

    /// Rows, columns and pitch, for the checker.
    #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
    #[inline]
    pub fn sides(self) -> [usize; 3] {
        match self.extent.words().map(|word| word as usize) {
            [_, _, 0] => [1, T::slots(self.extent), 0],
            plane => plane,
        }
    }

    /// The positions and offsets of the caller's share, when `O`'s threads take elements in turn.
    #[inline]
    pub fn share<O: Team>(self) -> impl Iterator<Item = (T::At<O::Index>, usize)> + use<A, T, O> {
        let mut turns = Turns::of::<O>(T::slots(self.extent));
        core::iter::from_fn(move || {
            loop {
                let turn = turns.next()?;
                let slot = T::slot(self.extent, turn, O::index_of(turn));
                if slot.exists {
                    return Some((slot.at, slot.offset));
                }
            }
        })
    }

    /// The positions and values of the caller's share.
    ///
    /// # Safety
    ///
    /// The memory must stay readable, and unwritten, while the iterator is in use.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub unsafe fn read_share<O: Team>(self) -> impl Iterator<Item = (T::At<O::Index>, T::Elem)> + use<A, T, O>
    where
        T::Elem: Copy,
    {
        // Nothing can unroll a loop that strides by the size of the grid, so its loads are made in batches.
        let in_batches = arch::READS_AHEAD
            && matches!(O::LEVEL, Level::Grid)
            && !A::SHARED
            && T::IS_SLICE
            && size_of::<T::Elem>() <= 8;
        on_cpu!(let site = arch::site(););
        let read = move |offset: usize| {
            note!(self, self.element(offset), Read, site);
            // SAFETY: a share is in bounds, and so is each later offset that `load` lets through.
            unsafe { self.element(offset).read() }
        };
        let (mut waiting, none) = (0_u32, MaybeUninit::uninit());
        let (mut second, mut third, mut fourth) = (none, none, none);
        self.share::<O>().map(move |(at, offset)| {
            if waiting > 0 {
                let next;
                (next, second, third, waiting) = (second, third, fourth, waiting.wrapping_sub(1));
                // SAFETY: this offset was one of the batch.
                return (at, unsafe { next.assume_init() });
            }
            let first = read(offset);
            if in_batches {
                let load = |turns: usize| match offset.wrapping_add(turns.wrapping_mul(count::<Thread, O>()))
                {
                    later if later < T::slots(self.extent) => MaybeUninit::new(read(later)),
                    _ => none,
                };
                (second, third, fourth, waiting) = (load(1), load(2), load(3), 3);
            }
            (at, first)
        })
    }

    /// Writes the caller's share.
    ///
    /// # Safety
    ///
    /// `O` must own the memory, and must not divide it in any other way.
    #[inline(always)]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub unsafe fn fill<O: Team>(self, mut element: impl FnMut(T::At<O::Index>) -> T::Elem) {
        let (slots, threads) = (T::slots(self.extent), count::<Thread, O>());
        on_cpu!(let site = arch::site(););
        let mut write = |turn: usize| {
            let slot = T::slot(self.extent, turn, O::index_of(turn));
            if slot.exists {
                let value = element(slot.at);
                note!(self, self.element(slot.offset), Write, site);
                // SAFETY: the slot exists, and is this thread's alone.
                unsafe { self.element(slot.offset).write(value) };
            }
        };
        if T::FIXED && !matches!(O::LEVEL, Level::Grid) {
            // A constant number of rounds, which unrolls.
            let mut first = 0;
            while first < slots {
                let turn = first.wrapping_add(rank::<Thread, O>());
                if turn < slots {
                    write(turn);
                }
                first = first.saturating_add(threads);
            }
        } else {
            Turns::of::<O>(slots).for_each(write);
        }
    }
}

impl<A: Address, T: Line + ?Sized> View<A, T> {
    #[inline]
    pub fn len(self) -> usize {
        T::slots(self.extent)
    }

    #[inline]
    pub fn elements(self) -> *mut [T::Elem] {
        core::ptr::slice_from_raw_parts_mut(self.element(0), self.len())
    }

    #[inline]
    #[track_caller]
    pub fn slice(self, Range { start, end }: Range<usize>, team: Level) -> View<A, [T::Elem]> {
        if (start > end) | (end > self.len()) {
            fail!(team, "range {}..{} is out of bounds for a slice of length {}", start, end, self.len());
        }
        self.part(start, end.wrapping_sub(start))
    }

    /// The same bytes as `U`s, if they are aligned and make up whole ones.
    #[inline]
    pub fn try_cast<U>(self) -> Option<View<A, [U]>> {
        let bytes = self.len().wrapping_mul(size_of::<T::Elem>());
        let len = bytes.checked_div(size_of::<U>())?;
        (self.is_aligned_for::<U>() && bytes.is_multiple_of(size_of::<U>()))
            .then_some(View { address: self.address, extent: len })
    }

    #[inline]
    #[track_caller]
    pub fn cast<U>(self, team: Level) -> View<A, [U]> {
        let Some(view) = self.try_cast() else {
            let (len, from, to) = (self.len(), size_of::<T::Elem>(), size_of::<U>());
            fail!(team, "{} elements of {} bytes cannot be cast to whole elements of {} bytes", len, from, to)
        };
        view
    }
}

impl<A: Address, T: Plane + ?Sized> View<A, T> {
    /// Empty past the last row.
    #[inline]
    pub fn row(self, row: usize) -> View<A, [T::Elem]> {
        let (row, len) = if row < self.extent.rows() { (row, self.extent.cols()) } else { (0, 0) };
        self.part(self.extent.offset(row, 0), len)
    }

    /// The same rows as `U`s, if each row is aligned and makes up whole ones.
    #[inline]
    pub fn try_cast_rows<U>(self) -> Option<View<A, Matrix<U>>> {
        let extent = self.extent.regroup(size_of::<T::Elem>(), size_of::<U>());
        extent.filter(|_| self.is_aligned_for::<U>()).map(|extent| View { address: self.address, extent })
    }
}

/// `t`, `t + n`, ... below `end`, for thread `t` of `n`. Unlike `step_by`, it needs no division.
pub struct Turns {
    next: usize,
    step: usize,
    end: usize,
}

impl Turns {
    #[inline]
    pub fn of<O: Team>(end: usize) -> Self {
        Self { next: rank::<Thread, O>(), step: count::<Thread, O>(), end }
    }
}

impl Iterator for Turns {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let turn = self.next;
        if turn >= self.end {
            return None;
        }
        // It cannot wrap for elements that take up memory.
        self.next = turn.wrapping_add(self.step);
        Some(turn)
    }
}
