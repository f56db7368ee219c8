//! The pieces of swizzled tiles that tensor cores take as operands.

use super::factor::Layout;
use super::swizzled::Swizzle;
use super::{ColMajor, Factor, RowMajor, Swizzled};
use crate::arch::{self, Address, Collective, Level, Operation, SharedAddress, fail};
use crate::sealed::Sealed;
use crate::{Local, Shared, Team};
use core::marker::PhantomData;

/// A rectangle of a swizzled tile. Its corner is at a row that is a multiple of 8.
#[derive(Clone, Copy)]
pub struct Stored {
    pub address: SharedAddress,
    pub layout: Swizzle,
    row: usize,
    byte: usize,
}

impl Stored {
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), allow(dead_code))]
    pub fn unswizzled(self, row: usize, byte: usize) -> usize {
        self.layout.unswizzled(self.row + row, self.byte + byte)
    }

    #[inline]
    pub fn element<T>(self, (row, col): (usize, usize)) -> SharedAddress {
        self.address.offset(self.layout.offset(self.row + row, self.byte + col * size_of::<T>()))
    }

    /// Makes sure that all of `O` has this rectangle.
    #[inline]
    #[track_caller]
    pub fn agree<O: Team>(self, operation: Operation) {
        self.address.check_owner();
        let operands =
            [self.address.bits(), self.row as u64, self.byte as u64, self.layout.panel_bytes() as u64, 0, 0];
        arch::divide(&Collective { operands, ..Collective::of::<()>(O::LEVEL, operation) }, false);
    }
}

/// `R` x `C` elements of a [`Swizzled`] tile, as it is or transposed.
pub struct Part<'a, T, const R: usize, const C: usize, L = RowMajor> {
    stored: Stored,
    borrow: Local<(&'a T, L)>,
}

impl<T, const R: usize, const C: usize, L> Copy for Part<'_, T, R, C, L> {}

impl<T, const R: usize, const C: usize, L> Clone for Part<'_, T, R, C, L> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: Factor, const ROWS: usize, const COLS: usize> Shared<'a, Swizzled<T, ROWS, COLS>> {
    /// Cuts the tile into parts of `R` x `C`, and gives the one that is `down` and `across` so many from the first.
    ///
    /// `R` and `C` are multiples of 16 that divide the tile's sides. A part's row is a power of two or a multiple of 128 bytes.
    #[inline]
    #[track_caller]
    pub fn part<const R: usize, const C: usize>(self, down: usize, across: usize) -> Part<'a, T, R, C> {
        const {
            assert!(R > 0 && C > 0 && (R | C).is_multiple_of(16), "a part's sides are multiples of 16");
            assert!(
                ROWS.is_multiple_of(R) && COLS.is_multiple_of(C),
                "a part's sides must divide those of its tile"
            );
            let (bytes, span) = (C * size_of::<T>(), Swizzled::<T, ROWS, COLS>::SWIZZLE.span);
            assert!(
                span.is_multiple_of(bytes) || bytes.is_multiple_of(span),
                "a part must not end within a swizzle's 128 bytes"
            );
        };
        if (down >= ROWS / R) | (across >= COLS / C) {
            fail!(
                Level::Thread,
                "the tile has {} x {} such parts, so none is at ({}, {})",
                ROWS / R,
                COLS / C,
                down,
                across
            );
        }
        Part {
            stored: Stored { row: down * R, byte: across * C * size_of::<T>(), ..self.stored() },
            borrow: PhantomData,
        }
    }

    /// The same elements with rows and columns swapped. Nothing is moved.
    #[inline]
    pub fn transposed(self) -> Part<'a, T, COLS, ROWS, ColMajor> {
        Part { stored: self.stored(), borrow: PhantomData }
    }
}

impl<'a, T, const R: usize, const C: usize, L: Layout> Part<'a, T, R, C, L> {
    /// The same elements with rows and columns swapped. Nothing is moved.
    #[inline]
    pub fn transposed(self) -> Part<'a, T, C, R, L::Transposed> {
        Part { stored: self.stored, borrow: PhantomData }
    }
}

/// `R` x `C` of `T` that tensor cores can read from shared memory: a [`Swizzled`] tile, or a [`Part`] of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operand of {R} x {C} `{T}` for tensor cores",
    label = "expected a swizzled tile in shared memory, or a part of one, with these sides",
    note = "a box opens only at a barrier: pass `block.sync(&boxed)`",
    note = "tensor cores read only `Swizzled` tiles: a plain `Tile` has its elements in another order",
    note = "in M x K times K x N, the sides must match: `part` cuts a tile, and `transposed` turns it"
)]
pub trait Operand<T, const R: usize, const C: usize>: Copy + Sealed {
    /// [`RowMajor`], or [`ColMajor`] if it is transposed.
    type Layout: Layout;

    #[doc(hidden)]
    fn stored(self) -> Stored;
}

impl<T, const R: usize, const C: usize> Sealed for Shared<'_, Swizzled<T, R, C>> {}
impl<T, const R: usize, const C: usize, L> Sealed for Part<'_, T, R, C, L> {}

#[diagnostic::do_not_recommend]
impl<T: Factor, const R: usize, const C: usize> Operand<T, R, C> for Shared<'_, Swizzled<T, R, C>> {
    type Layout = RowMajor;

    #[inline]
    fn stored(self) -> Stored {
        Stored { address: self.view.address, layout: Swizzled::<T, R, C>::SWIZZLE, row: 0, byte: 0 }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Factor, const R: usize, const C: usize, L: Layout> Operand<T, R, C> for Part<'_, T, R, C, L> {
    type Layout = L;

    #[inline]
    fn stored(self) -> Stored {
        self.stored
    }
}
