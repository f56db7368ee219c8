//! Parts of buffers.

use crate::backend::Region;
use crate::buffer::{rectangle, region_of};
use crate::{Buffer, Matrix, Shape};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, Range, RangeBounds};

/// A part of a [`Buffer`], which stands wherever a `&Buffer` can.
///
/// Kernels count on an address that is a multiple of 16 bytes. For a part that starts elsewhere, a launch works on
/// a copy.
pub struct Slice<'a, T: Shape + ?Sized>(Buffer<T>, PhantomData<&'a Buffer<T>>);

/// As [`Slice`], and also wherever a `&mut Buffer` can.
///
/// Work on two parts that do not overlap can run at once, on different streams.
pub struct SliceMut<'a, T: Shape + ?Sized>(Buffer<T>, PhantomData<&'a mut Buffer<T>>);

macro_rules! parts {
    ($($Part:ident)*) => {$(
        impl<T: Shape + ?Sized> Deref for $Part<'_, T> {
            type Target = Buffer<T>;

            fn deref(&self) -> &Buffer<T> {
                &self.0
            }
        }

        impl<T: Shape + ?Sized> fmt::Debug for $Part<'_, T> {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(out)
            }
        }
    )*};
}
parts!(Slice SliceMut);

impl<T: Shape + ?Sized> DerefMut for SliceMut<'_, T> {
    fn deref_mut(&mut self) -> &mut Buffer<T> {
        &mut self.0
    }
}

/// Like a slice's own methods, these panic if a range is out of bounds.
impl<T> Buffer<[T]> {
    /// These elements.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, [T]> {
        Slice(self.elements(within("elements", range, self.len())), PhantomData)
    }

    /// These elements, to write.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, [T]> {
        SliceMut(self.slice(range).0, PhantomData)
    }

    /// The elements before `at`, and the rest.
    #[track_caller]
    pub fn split_at_mut(&mut self, at: usize) -> (SliceMut<'_, [T]>, SliceMut<'_, [T]>) {
        (SliceMut(self.slice(..at).0, PhantomData), SliceMut(self.slice(at..).0, PhantomData))
    }

    /// Parts of `len` elements, which must not be 0. The last may be shorter.
    #[track_caller]
    pub fn chunks_mut(&mut self, len: usize) -> impl Iterator<Item = SliceMut<'_, [T]>> {
        assert!(len > 0, "a chunk of 0 elements covers nothing");
        let total = self.len();
        let chunk = move |start: usize| self.elements(start..start + len.min(total - start));
        (0..total).step_by(len).map(chunk).map(|part| SliceMut(part, PhantomData))
    }

    fn elements(&self, range: Range<usize>) -> Self {
        let address = self.address() + (range.start * size_of::<T>()) as u64;
        self.part(Region::line(address, range.len() * size_of::<T>()), range.len())
    }
}

/// These panic if a range is out of bounds.
impl<T> Buffer<Matrix<T>> {
    /// These columns of these rows.
    #[track_caller]
    pub fn slice(
        &self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> Slice<'_, Matrix<T>> {
        let (rows, cols) = (within("rows", rows, self.rows()), within("columns", cols, self.cols()));
        let extent = rectangle(rows.len(), cols.len(), self.pitch()).expect("it is no larger");
        let first = if rows.is_empty() { 0 } else { rows.start * self.pitch() + cols.start };
        let region = region_of::<T>(self.address() + (first * size_of::<T>()) as u64, extent);
        Slice(self.part(region, extent), PhantomData)
    }

    /// These columns of these rows, to write.
    #[track_caller]
    pub fn slice_mut(
        &mut self,
        rows: impl RangeBounds<usize>,
        cols: impl RangeBounds<usize>,
    ) -> SliceMut<'_, Matrix<T>> {
        SliceMut(self.slice(rows, cols).0, PhantomData)
    }
}

#[track_caller]
fn within(what: &str, range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&first) => first as u128,
        Bound::Excluded(&before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    assert!(start <= end && end <= len as u128, "{start}..{end} is not within the buffer's {len} {what}");
    start as usize..end as usize
}
