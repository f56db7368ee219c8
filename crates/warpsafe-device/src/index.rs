//! Which positions each address space accepts.

use crate::arch::{Level, fail};
use crate::shape::Rectangle;
use crate::{Line, Plane, Shape};
use core::cmp::Ordering;
use core::ops::{Add, Sub};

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

/// A position in `T`. Other crates cannot name this, which seals the two index traits.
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

/// A position in shared memory: `usize`, or `(row, column)` in two dimensions.
#[diagnostic::on_unimplemented(
    message = "shared memory `{T}` cannot be indexed by `{Self}`",
    label = "expected a position within this block",
    note = "each block has its own copy: use `block.thread()`, not `grid.thread()`",
    note = "an array takes a `usize`, and a `Tile` takes `(row, column)`; for a range, use `slice`"
)]
pub trait SharedIndex<T: Shape + ?Sized>: Position<T> {}

/// A position in global memory: `usize` or [`GridIndex`], or `(row, column)` in two dimensions.
#[diagnostic::on_unimplemented(
    message = "global memory `{T}` cannot be indexed by `{Self}`",
    note = "a slice takes a `usize` or a `GridIndex`, and a `Matrix` takes `(row, column)`; for a range, use `slice`",
    note = "positions are 64 bits wide: convert with `as usize` before you multiply"
)]
pub trait GlobalIndex<T: Shape + ?Sized>: Position<T> {}

#[diagnostic::do_not_recommend]
impl<T: Line + ?Sized> SharedIndex<T> for usize {}
#[diagnostic::do_not_recommend]
impl<T: Plane + ?Sized> SharedIndex<T> for (usize, usize) {}
#[diagnostic::do_not_recommend]
impl<T: Line + ?Sized> GlobalIndex<T> for usize {}
#[diagnostic::do_not_recommend]
impl<T: Line + ?Sized> GlobalIndex<T> for GridIndex {}
#[diagnostic::do_not_recommend]
impl<T: Plane + ?Sized> GlobalIndex<T> for (usize, usize) {}
