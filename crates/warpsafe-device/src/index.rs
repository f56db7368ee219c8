//! Which positions each address space accepts.

use crate::arch::{Address, Level, fail, note};
use crate::shape::Rectangle;
use crate::view::View;
use crate::{Line, Plane, Shape};
use core::cmp::Ordering;
use core::ops::{Add, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive, Sub};

/// A position counted across the whole grid. Global memory accepts it; shared memory refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GridIndex(pub usize);

impl Add<usize> for GridIndex {
    type Output = Self;

    #[inline]
    #[track_caller]
    fn add(self, n: usize) -> Self {
        Self(self.0.add(n))
    }
}

impl Sub<usize> for GridIndex {
    type Output = Self;

    #[inline]
    #[track_caller]
    fn sub(self, n: usize) -> Self {
        Self(self.0.sub(n))
    }
}

impl PartialEq<usize> for GridIndex {
    #[inline]
    fn eq(&self, n: &usize) -> bool {
        self.0 == *n
    }
}

impl PartialOrd<usize> for GridIndex {
    #[inline]
    fn partial_cmp(&self, n: &usize) -> Option<Ordering> {
        Some(self.0.cmp(n))
    }
}

/// The position of one element of `T`.
pub trait Position<T: Shape + ?Sized>: Copy {
    fn is_within(self, extent: T::Extent) -> bool;
    fn offset(self, extent: T::Extent) -> usize;
    #[track_caller]
    fn out_of_bounds(self, extent: T::Extent) -> !;
}

macro_rules! line_positions {
    ($($Index:ty: |$index:ident| $position:expr;)*) => {$(
        impl<T: Line + ?Sized> Position<T> for $Index {
            #[inline]
            fn is_within(self, extent: T::Extent) -> bool {
                Position::<T>::offset(self, extent) < T::slots(extent)
            }

            #[inline]
            fn offset(self, _: T::Extent) -> usize {
                let $index = self;
                $position
            }

            #[inline]
            fn out_of_bounds(self, extent: T::Extent) -> ! {
                let (len, index) = (T::slots(extent), Position::<T>::offset(self, extent));
                fail!(Level::Thread, "index out of bounds: the len is {} but the index is {}", len, index)
            }
        }
    )*};
}
line_positions! {
    usize: |index| index;
    GridIndex: |index| index.0;
}

impl<T: Plane + ?Sized> Position<T> for (usize, usize) {
    #[inline]
    fn is_within(self, extent: Rectangle) -> bool {
        extent.contains(self.0, self.1)
    }

    #[inline]
    fn offset(self, extent: Rectangle) -> usize {
        extent.offset(self.0, self.1)
    }

    #[inline]
    fn out_of_bounds(self, extent: Rectangle) -> ! {
        let ((row, col), rows, cols) = (self, extent.rows(), extent.cols());
        fail!(
            Level::Thread,
            "index out of bounds: the size is {} x {} but the index is ({}, {})",
            rows,
            cols,
            row,
            col
        )
    }
}

/// A position in shared memory: `usize` or a range, or `(row, column)` in two dimensions.
#[diagnostic::on_unimplemented(
    message = "shared memory `{T}` cannot be indexed by `{Self}`",
    label = "expected a position within this block",
    note = "each block has its own copy: use `block.thread()`, not `grid.thread()`",
    note = "an array takes a `usize`, and a `Tile` takes `(row, column)`; for a range, use `slice`"
)]
pub trait SharedIndex<T: Shape + ?Sized>: Selection<T, Output = Self::Selected> {
    /// An element, or a slice for a range.
    type Selected: ?Sized;
}

/// A position in global memory: `usize`, [`GridIndex`] or a range, or `(row, column)` in two dimensions.
#[diagnostic::on_unimplemented(
    message = "global memory `{T}` cannot be indexed by `{Self}`",
    note = "a slice takes a `usize` or a `GridIndex`, and a `Matrix` takes `(row, column)`; for a range, use `slice`",
    note = "positions are 64 bits wide: convert with `as usize` before you multiply"
)]
pub trait GlobalIndex<T: Shape + ?Sized>: Selection<T, Output = Self::Selected> {
    /// An element, or a slice for a range.
    type Selected: ?Sized;
}

#[diagnostic::do_not_recommend]
impl<T: Line + ?Sized> SharedIndex<T> for usize {
    type Selected = T::Elem;
}
#[diagnostic::do_not_recommend]
impl<T: Plane + ?Sized> SharedIndex<T> for (usize, usize) {
    type Selected = T::Elem;
}
#[diagnostic::do_not_recommend]
impl<T: Line + ?Sized> GlobalIndex<T> for usize {
    type Selected = T::Elem;
}
#[diagnostic::do_not_recommend]
impl<T: Line + ?Sized> GlobalIndex<T> for GridIndex {
    type Selected = T::Elem;
}
#[diagnostic::do_not_recommend]
impl<T: Plane + ?Sized> GlobalIndex<T> for (usize, usize) {
    type Selected = T::Elem;
}

/// What indexing by `Self` gives. Other crates cannot name this, which seals the two index traits.
pub trait Selection<T: Shape + ?Sized> {
    type Output: ?Sized;
    /// `Self`, if it is one position.
    type One;
    fn one(self) -> Self::One;
    #[track_caller]
    fn select<A: Address>(self, view: View<A, T>) -> *mut Self::Output;
}

macro_rules! selections {
    (positions $($Shape:ident: $Index:ty;)*) => {$(
        impl<T: $Shape + ?Sized> Selection<T> for $Index {
            type Output = T::Elem;
            type One = Self;

            #[inline]
            fn one(self) -> Self {
                self
            }

            #[inline]
            fn select<A: Address>(self, view: View<A, T>) -> *mut T::Elem {
                let element = view.index(self);
                note!(view, element, Read);
                element
            }
        }
    )*};
    (ranges $($Range:ty: |$range:pat_param, $len:pat_param| $bounds:expr;)*) => {$(
        impl<T: Line + ?Sized> Selection<T> for $Range {
            type Output = [T::Elem];
            type One = ();

            fn one(self) {}

            #[inline]
            fn select<A: Address>(self, view: View<A, T>) -> *mut [T::Elem] {
                let ($range, $len) = (self, view.len());
                view.slice($bounds, Level::Thread).elements()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Line + ?Sized> SharedIndex<T> for $Range {
            type Selected = [T::Elem];
        }
        #[diagnostic::do_not_recommend]
        impl<T: Line + ?Sized> GlobalIndex<T> for $Range {
            type Selected = [T::Elem];
        }
    )*};
}
selections!(positions Line: usize; Line: GridIndex; Plane: (usize, usize););
selections! { ranges
    Range<usize>: |range, _| range;
    RangeFrom<usize>: |range, len| range.start..len;
    RangeTo<usize>: |range, _| 0..range.end;
    RangeFull: |_, len| 0..len;
    RangeInclusive<usize>: |range, _| *range.start()..range.end().saturating_add(1);
    RangeToInclusive<usize>: |range, _| 0..range.end.saturating_add(1);
}
