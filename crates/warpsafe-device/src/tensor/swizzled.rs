//! The layout of shared memory that the copy engine writes and tensor cores read.

use crate::arch::{Address, note};
use crate::index::{Position, Selection};
use crate::sealed::Sealed;
use crate::shape::{Rectangle, Slot};
use crate::view::View;
use crate::{Bits, Fixed, Pointee, Shape, SharedIndex, Tile};
use core::marker::PhantomData;

/// The bytes that stay together, and that one thread's widest access takes.
pub const CHUNK_BYTES: usize = 16;
/// The bytes of all the banks.
const LINE_BYTES: usize = 128;
/// After this many, every swizzle repeats.
pub const PERIOD_BYTES: usize = 1024;

/// `R` rows and `C` columns in shared memory, in the order that tensor cores need. It is indexed by `(row, column)`.
///
/// `R` is a multiple of 8. A row has 32 or 64 bytes, or a multiple of 128, and gets the widest swizzle that fits it. So
/// a copy and a product cannot disagree on the swizzle.
pub struct Swizzled<T, const R: usize, const C: usize>(PhantomData<T>);

/// A tile is panels of `rows` x `span` bytes, side by side. Each line of a panel has its chunks in another order.
#[derive(Clone, Copy)]
pub struct Swizzle {
    rows: usize,
    pub span: usize,
}

impl Swizzle {
    #[inline]
    pub fn panel_bytes(self) -> usize {
        self.rows * self.span
    }

    #[inline]
    pub fn unswizzled(self, row: usize, byte: usize) -> usize {
        byte / self.span * self.panel_bytes() + row * self.span + byte % self.span
    }

    #[inline]
    pub fn offset(self, row: usize, byte: usize) -> usize {
        let turn = row * self.span / LINE_BYTES % (self.span / CHUNK_BYTES);
        self.unswizzled(row, byte - byte % self.span) + ((byte % self.span) ^ (turn * CHUNK_BYTES))
    }
}

impl<T, const R: usize, const C: usize> Swizzled<T, R, C> {
    pub(crate) const SWIZZLE: Swizzle = {
        let bytes = C * size_of::<T>();
        assert!(R > 0 && R.is_multiple_of(8), "a swizzled tile's rows come in groups of 8");
        assert!(
            CHUNK_BYTES.is_multiple_of(size_of::<T>()),
            "a swizzled tile's elements have 1, 2, 4, 8 or 16 bytes"
        );
        assert!(
            matches!(bytes, 32 | 64) || bytes > 0 && bytes.is_multiple_of(LINE_BYTES),
            "a swizzled tile's rows have 32 or 64 bytes, or a multiple of 128"
        );
        Swizzle { rows: R, span: if bytes < LINE_BYTES { bytes } else { LINE_BYTES } }
    };
}

impl<T, const R: usize, const C: usize> Sealed for Swizzled<T, R, C> {}

#[diagnostic::do_not_recommend]
impl<T, const R: usize, const C: usize> Pointee for Swizzled<T, R, C> {
    type Extent = ();
    const NEEDS_PROXY_FENCE: bool = true;
}

impl<T, const R: usize, const C: usize> Shape for Swizzled<T, R, C> {
    type Elem = T;
    type At<I> = (usize, usize);
    const FIXED: bool = true;

    #[inline]
    fn slots((): ()) -> usize {
        R * C
    }

    #[inline]
    fn slot<I>((): (), slot: usize, _: I) -> Slot<(usize, usize)> {
        let at = (slot / C, slot % C);
        Slot { at, offset: Position::<Self>::offset(at, ()), exists: true }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Bits, const R: usize, const C: usize> Fixed for Swizzled<T, R, C> {
    const EXTENT: () = ();
    const ELEMENTS: usize = R * C;
    const ALIGN: usize = PERIOD_BYTES;
}

impl<T, const R: usize, const C: usize> Position<Swizzled<T, R, C>> for (usize, usize) {
    #[inline]
    fn is_within(self, (): ()) -> bool {
        (self.0 < R) & (self.1 < C)
    }

    #[inline]
    fn offset(self, (): ()) -> usize {
        Swizzled::<T, R, C>::SWIZZLE.offset(self.0, self.1 * size_of::<T>()) / size_of::<T>()
    }

    #[inline]
    fn out_of_bounds(self, (): ()) -> ! {
        Position::<Tile<T, R, C>>::out_of_bounds(
            self,
            const { Rectangle::new(R, C, C).expect("it fits in shared memory") },
        )
    }
}

impl<T, const R: usize, const C: usize> Selection<Swizzled<T, R, C>> for (usize, usize) {
    type Output = T;
    type One = Self;

    #[inline]
    fn one(self) -> Self {
        self
    }

    #[inline]
    fn select<A: Address>(self, view: View<A, Swizzled<T, R, C>>) -> *mut T {
        let element = view.index(self);
        note!(view, element, Read);
        element
    }
}

#[diagnostic::do_not_recommend]
impl<T, const R: usize, const C: usize> SharedIndex<Swizzled<T, R, C>> for (usize, usize) {
    type Selected = T;
}
