//! Matrices as the copy engine (TMA) knows them.

use super::source::{agree_on_tile, one_tile};
use super::swizzled::CHUNK_BYTES;
use super::{ForBlock, ForProducer, Source, Sources, Staged, Swizzled};
use crate::arch::tensor::{Peers, load_box, needs};
use crate::arch::{self, GlobalAddress, Level, fail};
use crate::export::{Kind, Type};
use crate::layout::fingerprint;
use crate::parameter::{RawBuffer, view};
use crate::sealed::Sealed;
use crate::shape::Rectangle;
use crate::view::View;
use crate::{Bits, Cluster, DeviceCopy, Local, Matrix, Parameter, Tile};
use core::marker::PhantomData;
use warpsafe_abi::Feature;

/// The longest side of what one instruction copies.
const MAX_BOX_SIDE: usize = 256;

/// A shape that the copy engine can fill and store: a [`Swizzled`] tile, or a [`Tile`] with no padding.
///
/// Its elements have 1, 2, 4 or 8 bytes. A `Tile` has sides of at most 256, and rows of a multiple of 16 bytes.
#[diagnostic::on_unimplemented(
    message = "the copy engine cannot move a `{Self}`",
    label = "expected `Swizzled<T, R, C>` or `Tile<T, R, C>`",
    note = "it leaves no padding between rows: a swizzle spreads a column over the banks instead"
)]
pub trait Mappable: Staged {
    /// A tile is copied in boxes of this size, each of which is contiguous in shared memory.
    #[doc(hidden)]
    const BOX_ROWS: usize;
    #[doc(hidden)]
    const BOX_COLS: usize;
    #[doc(hidden)]
    const IS_SWIZZLED: bool;
    #[doc(hidden)]
    const BOX_BYTES: usize = {
        let (size, rows, cols) = (size_of::<Self::Elem>(), Self::BOX_ROWS, Self::BOX_COLS);
        assert!(matches!(size, 1 | 2 | 4 | 8), "the copy engine moves elements of 1, 2, 4 or 8 bytes");
        assert!(
            0 < rows * cols && rows <= MAX_BOX_SIDE && cols <= MAX_BOX_SIDE,
            "the copy engine moves tiles with sides from 1 to 256"
        );
        assert!(
            (cols * size).is_multiple_of(CHUNK_BYTES),
            "the copy engine moves rows of a multiple of 16 bytes"
        );
        rows * cols * size
    };
    #[doc(hidden)]
    const BOXES: usize = Self::ELEMENTS * size_of::<Self::Elem>() / Self::BOX_BYTES;

    /// The corner of box number `index`, and its offset in bytes.
    #[doc(hidden)]
    #[inline]
    fn box_at(index: usize) -> ((usize, usize), usize) {
        let down = Self::ROWS / Self::BOX_ROWS;
        ((index % down * Self::BOX_ROWS, index / down * Self::BOX_COLS), index * Self::BOX_BYTES)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Bits, const R: usize, const C: usize> Mappable for Tile<T, R, C> {
    const BOX_ROWS: usize = R;
    const BOX_COLS: usize = C;
    const IS_SWIZZLED: bool = false;
}

#[diagnostic::do_not_recommend]
impl<T: Bits, const R: usize, const C: usize> Mappable for Swizzled<T, R, C> {
    /// Half of the most, so that two blocks can share a multicast.
    const BOX_ROWS: usize = 1 << (R | (MAX_BOX_SIDE / 2)).trailing_zeros();
    const BOX_COLS: usize = Self::SWIZZLE.span / size_of::<T>();
    const IS_SWIZZLED: bool = true;
}

/// The driver's `CUtensorMap`.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Descriptor(pub [u64; 16]);

/// A tensor map, as a launch sends it. The rows start at multiples of 16 bytes.
#[derive(Clone, Copy)]
#[repr(C)]
#[allow(missing_docs)]
pub struct RawMap {
    pub descriptor: Descriptor,
    pub buffer: RawBuffer<Rectangle>,
}

pub struct Map<S: Mappable> {
    #[cfg_attr(not(warpsafe_gpu), allow(dead_code))]
    pub descriptor: *const Descriptor,
    pub view: View<GlobalAddress, Matrix<S::Elem>>,
}

/// A kernel parameter: a matrix that TMA loads in tiles of shape `S`. The host passes `&matrix`. It needs `sm_90`.
pub struct TensorMap<'a, S: Mappable>(Map<S>, Local<&'a S>);

/// A kernel parameter: a matrix that TMA stores in tiles of shape `S`. The host passes `&mut matrix`. It needs `sm_90`.
///
/// As an [`Output`](crate::Output) is, it is the whole grid's until it is [dealt](Self::deal).
pub struct TensorMapMut<'a, S: Mappable>(pub(super) Map<S>, Local<&'a mut S>);

/// A tile of a [`TensorMap`], for a copy or a pipeline to load.
pub struct MappedTile<'a, S: Mappable> {
    map: TensorMap<'a, S>,
    corner: (usize, usize),
}

/// A [`MappedTile`] that is read once for a whole cluster.
pub struct Multicast<'a, S: Mappable>(MappedTile<'a, S>);

macro_rules! maps {
    ($($Map:ident: $kind:literal, $is_writable:literal;)*) => {$(
        impl<S: Mappable> $Map<'_, S> {
            /// The number of rows in the matrix.
            #[inline]
            pub fn rows(&self) -> usize {
                self.0.view.extent.rows()
            }

            /// The number of columns in the matrix.
            #[inline]
            pub fn cols(&self) -> usize {
                self.0.view.extent.cols()
            }
        }

        // SAFETY: the launch borrows the matrix until the kernel ends.
        #[diagnostic::do_not_recommend]
        unsafe impl<S: Mappable> Parameter for $Map<'_, S> {
            type Raw = RawMap;
            type During<'a> = $Map<'a, S>;
            const FINGERPRINT: u64 = fingerprint::<RawMap>(
                $kind,
                &[<S::Elem as DeviceCopy>::FINGERPRINT, S::BOX_ROWS as u64, S::BOX_BYTES as u64, S::IS_SWIZZLED as u64],
            );
            const IN_C: Type = Type::of::<RawMap>(stringify!($Map), &[], Kind::Opaque);

            #[inline]
            unsafe fn bind(raw: &RawMap) -> $Map<'_, S> {
                $Map(Map { descriptor: &raw.descriptor, view: view(&raw.buffer, $is_writable) }, PhantomData)
            }
        }
    )*};
}
maps! {
    TensorMap: "tensor map", false;
    TensorMapMut: "writable tensor map", true;
}

macro_rules! copies {
    ($($Type:ty),*) => {$(
        impl<S: Mappable> Copy for $Type {}

        impl<S: Mappable> Clone for $Type {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}
copies!(Map<S>, TensorMap<'_, S>);

impl<'a, S: Mappable> TensorMap<'a, S> {
    /// The tile whose corner is at `(row, col)`, which must be a multiple of 16 bytes into the row. Elements past the
    /// edge become zero.
    #[inline]
    #[track_caller]
    pub fn tile(self, row: usize, col: usize) -> MappedTile<'a, S> {
        let unit = CHUNK_BYTES / size_of::<S::Elem>();
        if !col.is_multiple_of(unit) {
            fail!(
                Level::Thread,
                "the copy engine needs a column that is a multiple of {}, but this is {}",
                unit,
                col
            );
        }
        // As an `i32`, this and all just after it are far before the matrix.
        let outside = Rectangle::MAX_SIDE + 1;
        MappedTile { map: self, corner: (row.min(outside), col.min(outside)) }
    }
}

impl<'a, S: Mappable> MappedTile<'a, S> {
    /// Has each block of the cluster load a share of this tile for all of them. They should all name the same tile, or
    /// each gets a mixture.
    #[inline]
    pub fn multicast(self) -> Multicast<'a, S> {
        Multicast(self)
    }

    #[inline]
    #[track_caller]
    unsafe fn load(self, to: Peers, signal: Peers, to_all: bool) {
        needs(Feature::TensorCopy);
        let blocks = if to_all { arch::cluster_blocks() } else { 1 };
        let mut round = 0;
        while round < S::BOXES.div_ceil(blocks) {
            let index = round * blocks + arch::block() % blocks;
            if index < S::BOXES {
                let ((row, col), offset) = S::box_at(index);
                let corner = (self.corner.0 + row, self.corner.1 + col);
                // SAFETY: passed on to the caller.
                unsafe { load_box(self.map.0, corner, to.offset(offset), signal, to_all) };
            }
            round += 1;
        }
    }
}

macro_rules! sources {
    ($($Source:ident: |$this:ident| $tile:expr, $to_all:literal;)*) => {$(
        impl<S: Mappable> Sealed for $Source<'_, S> {}

        impl<S: Mappable> Sources for $Source<'_, S> {
            one_tile!(S);
            const BULK_BYTES: usize = S::BOXES * S::BOX_BYTES;
            const NEEDS_THREADS: bool = false;

            #[inline]
            fn agree(&self) {
                let $this = self;
                agree_on_tile($tile.map.0.view.address, $tile.corner);
            }

            #[inline]
            unsafe fn start(self, to: Peers, signal: Peers, leads: bool) {
                let $this = self;
                if leads {
                    // SAFETY: passed on to the caller.
                    unsafe { $tile.load(to, signal, $to_all) }
                }
            }
        }
    )*};
}
sources! {
    MappedTile: |this| this, false;
    Multicast: |this| this.0, true;
}

impl<S: Mappable> Source for MappedTile<'_, S> {
    type Shape = S;
}

#[diagnostic::do_not_recommend]
impl<S: Mappable> ForBlock for MappedTile<'_, S> {}
#[diagnostic::do_not_recommend]
impl<S: Mappable, O> ForProducer<O> for MappedTile<'_, S> {}
#[diagnostic::do_not_recommend]
impl<S: Mappable, const C: usize, const N: usize> ForProducer<Cluster<C, N>> for Multicast<'_, S> {}
