//! Tiles that a block's threads copy with `cp.async`.

use super::source::{agree_on_tile, one_tile};
use super::swizzled::CHUNK_BYTES;
use super::{ForBlock, Source, Sources, Staged};
use crate::arch::tensor::{IS_HARDWARE, Peers, copy_chunk, needs};
use crate::arch::{self, Address, GlobalAddress, note};
use crate::index::Position;
use crate::sealed::Sealed;
use crate::shape::Rectangle;
use crate::view::View;
use crate::{Bits, Global, GlobalIndex, Local, Matrix, Plane, bits};
use core::marker::PhantomData;
use warpsafe_abi::Feature;

/// A tile of global memory that `cp.async` can copy to an `S`. It needs `sm_80`.
///
/// Elements past the edge become zero. Rows that do not start at a multiple of 16 bytes take plain loads, which are slower.
pub struct Window<'a, S: Staged> {
    /// From the window's corner on.
    view: View<GlobalAddress, Matrix<S::Elem>>,
    borrow: Local<&'a S>,
}

impl<'a, T: Plane<Elem: Bits> + ?Sized> Global<'a, T> {
    /// The tile of shape `S` whose corner is at `(row, col)`.
    #[inline]
    pub fn window<S: Staged<Elem = T::Elem>>(self, row: usize, col: usize) -> Window<'a, S> {
        let whole = self.view.extent;
        let (row, col) = (row.min(whole.rows()), col.min(whole.cols()));
        let view = self.view.part(whole.offset(row, col), whole.cut(whole.rows() - row, whole.cols() - col));
        Window { view, borrow: PhantomData }
    }
}

impl<'a, T: Bits> Global<'a, [T]> {
    /// The `N` elements from `start` on.
    #[inline]
    pub fn window<const N: usize>(
        self,
        start: impl GlobalIndex<[T], One: Position<[T]>>,
    ) -> Window<'a, [T; N]> {
        let (start, row) = (
            Position::offset(start.one(), self.len()).min(self.len()),
            const { Rectangle::new(1, N, 0).expect("it fits in shared memory") },
        );
        Window { view: self.view.part(start, row.cut(1, N.min(self.len() - start))), borrow: PhantomData }
    }
}

impl<S: Staged> Sealed for Window<'_, S> {}
impl<S: Staged> ForBlock for Window<'_, S> {}

impl<S: Staged> Source for Window<'_, S> {
    type Shape = S;
}

impl<S: Staged> Sources for Window<'_, S> {
    one_tile!(S);
    const BULK_BYTES: usize = 0;
    const NEEDS_THREADS: bool = true;

    #[inline]
    fn agree(&self) {
        agree_on_tile(self.view.address, (self.view.extent.rows(), self.view.extent.cols()));
    }

    #[inline]
    unsafe fn start(self, to: Peers, _: Peers, _: bool) {
        needs(Feature::AsyncCopy);
        let (from, to, size) =
            (self.view, View::<_, S> { address: to.own(), extent: S::EXTENT }, size_of::<S::Elem>());
        let in_chunks = const {
            let (size, pitch) = (size_of::<S::Elem>(), S::ELEMENTS / if S::ROWS == 0 { 1 } else { S::ROWS });
            size > 0
                && CHUNK_BYTES.is_multiple_of(size)
                && ((S::COLS | pitch) * size).is_multiple_of(CHUNK_BYTES)
        };
        let width = if in_chunks { CHUNK_BYTES / size } else { 1 };
        let is_aligned =
            (from.address.bits() as usize | (from.extent.pitch() * size)).is_multiple_of(CHUNK_BYTES);
        let (across, threads) = (S::COLS / width, arch::block_threads());
        // A chunk is one thread's, whichever way it is copied.
        let place = |round: usize| {
            let chunk = round * threads + arch::thread();
            (chunk < S::ROWS * across).then(|| (chunk / across, chunk % across * width))
        };
        let (rounds, is_asynchronous) =
            ((S::ROWS * across).div_ceil(threads), IS_HARDWARE && in_chunks && is_aligned);
        let mut round = 0;
        while is_asynchronous && round < rounds {
            if let Some((row, col)) = place(round) {
                let is_inside = from.extent.contains(row, col);
                let (offset, len) = if is_inside {
                    (from.extent.offset(row, col), width.min(from.extent.cols() - col))
                } else {
                    (0, 0)
                };
                let to = to.part::<S::Elem>(S::offset(row, col), ()).address;
                // SAFETY: passed on to the caller. Only elements that exist are read.
                unsafe { copy_chunk(to, from.part::<S::Elem>(offset, ()).address, len * size) };
            }
            round += 1;
        }
        while !is_asynchronous && round < rounds * width {
            crate::unroll::<1>();
            if let Some((row, col)) = place(round / width).map(|(row, col)| (row, col + round % width)) {
                let (source, target) =
                    (from.element(from.extent.offset(row, col)), to.element(S::offset(row, col)));
                let is_inside = from.extent.contains(row, col);
                note!(from, if is_inside { source } else { core::ptr::null_mut() }, Read);
                note!(to, target, Write);
                // SAFETY: as above.
                unsafe { target.write(if is_inside { source.read() } else { bits::zeroed() }) };
            }
            round += 1;
        }
    }
}
