//! What an asynchronous copy reads, and the shapes that it can fill.

use super::Swizzled;
use super::swizzled::PERIOD_BYTES;
use crate::arch::tensor::Peers;
use crate::arch::{self, Address, Collective, GlobalAddress, Level, Operation, SharedAddress, Size};
use crate::sealed::Sealed;
use crate::view::View;
use crate::{Bits, Fixed, Shared, Tile};

/// A shape that an asynchronous copy can fill: an array, a [`Tile`] or a [`Swizzled`] tile of [`Bits`].
pub trait Staged: Fixed<Elem: Bits> {
    #[doc(hidden)]
    const ROWS: usize;
    #[doc(hidden)]
    const COLS: usize;

    /// In elements.
    #[doc(hidden)]
    #[inline]
    fn offset(row: usize, col: usize) -> usize {
        Self::slot(Self::EXTENT, row * Self::COLS + col, ()).offset
    }
}

impl<T: Bits, const N: usize> Staged for [T; N] {
    const ROWS: usize = 1;
    const COLS: usize = N;
}

impl<T: Bits, const R: usize, const C: usize, const PAD: usize> Staged for Tile<T, R, C, PAD> {
    const ROWS: usize = R;
    const COLS: usize = C;
}

impl<T: Bits, const R: usize, const C: usize> Staged for Swizzled<T, R, C> {
    const ROWS: usize = R;
    const COLS: usize = C;

    #[inline]
    fn offset(row: usize, col: usize) -> usize {
        crate::index::Position::<Self>::offset((row, col), ())
    }
}

/// The tiles of one stage: a [`Source`], or a tuple of up to four.
#[diagnostic::on_unimplemented(
    message = "`{Self}` names no tile to copy",
    note = "use `matrix.window(..)` for `cp.async`, `map.tile(..)` for TMA, or a tuple of them",
    note = "a stage's bytes follow from these types, so each of its tiles is always copied"
)]
pub trait Sources: Sealed {
    /// A [`Shared`] for each tile.
    type Views<'s>;
    /// The shapes, which borrow nothing.
    #[doc(hidden)]
    type Shapes: 'static;

    /// The room that they take, with each tile aligned for any swizzle.
    #[doc(hidden)]
    const ROOM: usize;
    /// The bytes that the copy engine brings.
    #[doc(hidden)]
    const BULK_BYTES: usize;
    /// Whether threads copy any.
    #[doc(hidden)]
    const NEEDS_THREADS: bool;

    /// Makes sure that the whole block names the same tiles.
    #[doc(hidden)]
    #[track_caller]
    fn agree(&self);

    /// # Safety
    ///
    /// The memory must be free for the copies. One thread `leads`, and unless all is bulk the whole block must call this.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn start(self, to: Peers, signal: Peers, leads: bool);

    /// # Safety
    ///
    /// The copies must have landed, and the memory must stay as it is for `'s`.
    #[doc(hidden)]
    unsafe fn views<'s>(at: SharedAddress) -> Self::Views<'s>;
}

/// One tile of global memory: a [`Window`](super::Window) or a [`MappedTile`](super::MappedTile).
pub trait Source: Sources {
    /// What it becomes in shared memory.
    type Shape: Staged;
}

/// [`Sources`] that a block copies for itself alone.
#[diagnostic::on_unimplemented(
    message = "a block cannot copy `{Self}` by itself",
    note = "a multicast writes into other blocks, so it needs `cluster.pipeline(..).in_roles(..)`"
)]
pub trait ForBlock: Sources {}

/// [`Sources`] that one thread can copy for the block or cluster `O`.
#[diagnostic::on_unimplemented(
    message = "the producer of a `{O}` cannot copy `{Self}`",
    note = "a producer is one thread, so it needs TMA: take a `TensorMap`, and use its `tile`",
    note = "a multicast needs the pipeline of a `Cluster`"
)]
pub trait ForProducer<O>: Sources {}

/// The items of [`Sources`] that every single tile has alike.
macro_rules! one_tile {
    ($S:ident) => {
        type Views<'s> = $crate::Shared<'s, $S>;
        type Shapes = $S;
        const ROOM: usize = <$crate::tensor::source::Rooms<$S, 1> as $crate::arch::Size>::BYTES;

        #[inline]
        unsafe fn views<'s>(at: $crate::arch::SharedAddress) -> Self::Views<'s> {
            // SAFETY: passed on to the caller.
            unsafe { $crate::tensor::source::view_at(at) }
        }
    };
}
pub(super) use one_tile;

#[inline]
#[track_caller]
pub fn agree_on_tile(matrix: GlobalAddress, (row, col): (usize, usize)) {
    let operands = [matrix.bits(), row as u64, col as u64, 0, 0, 0];
    arch::divide(&Collective { operands, ..Collective::of::<()>(Level::Block, Operation::Copy) }, false);
}

#[inline]
pub unsafe fn view_at<'s, S: Staged>(address: SharedAddress) -> Shared<'s, S> {
    // SAFETY: as `Sources::views`.
    unsafe { Shared::new(View { address, extent: S::EXTENT }) }
}

/// Room for `N` of `S`, each aligned for any swizzle.
pub struct Rooms<S, const N: usize>(S);

impl<S: Staged, const N: usize> Size for Rooms<S, N> {
    const BYTES: usize = N * <S as Size>::BYTES.next_multiple_of(PERIOD_BYTES);
    const ALIGN: usize = PERIOD_BYTES;
}

macro_rules! tuples {
    ($(($($S:ident $index:tt),*))*) => {$(
        impl<$($S: Sources),*> Sealed for ($($S,)*) {}
        #[diagnostic::do_not_recommend]
        impl<$($S: ForBlock),*> ForBlock for ($($S,)*) {}
        #[diagnostic::do_not_recommend]
        impl<O, $($S: ForProducer<O>),*> ForProducer<O> for ($($S,)*) {}

        impl<$($S: Sources),*> Sources for ($($S,)*) {
            type Views<'s> = ($($S::Views<'s>,)*);
            type Shapes = ($($S::Shapes,)*);
            const ROOM: usize = 0 $(+ $S::ROOM)*;
            const BULK_BYTES: usize = 0 $(+ $S::BULK_BYTES)*;
            const NEEDS_THREADS: bool = $($S::NEEDS_THREADS)||*;

            #[inline]
            fn agree(&self) {
                $(self.$index.agree();)*
            }

            #[inline]
            unsafe fn start(self, to: Peers, signal: Peers, leads: bool) {
                let mut end = 0;
                $(
                    end += $S::ROOM;
                    // SAFETY: passed on to the caller.
                    unsafe { self.$index.start(to.offset(end - $S::ROOM), signal, leads) };
                )*
            }

            #[inline]
            unsafe fn views<'s>(at: SharedAddress) -> Self::Views<'s> {
                let mut end = 0;
                ($({
                    end += $S::ROOM;
                    // SAFETY: passed on to the caller.
                    unsafe { $S::views(at.offset(end - $S::ROOM)) }
                },)*)
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
