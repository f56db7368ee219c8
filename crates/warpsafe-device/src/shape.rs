//! How elements are arranged: in a line or in a plane.

use crate::DeviceCopy;
use crate::export::{Kind, Type};
use crate::sealed::Sealed;
use core::marker::PhantomData;
use core::mem::offset_of;

/// A 2-D array whose size comes from the host; each side is below 2^31. Indexed by `(row, column)`.
pub struct Matrix<T>(PhantomData<T>);

/// A 2-D array of `R` rows and `C` columns, indexed by `(row, column)`.
///
/// In shared memory, `PAD` unused elements follow each row, to spread a column over the banks.
/// A tile that was cut from the edge of a [`Matrix`] has fewer rows or columns.
pub struct Tile<T, const R: usize, const C: usize, const PAD: usize = 0>(PhantomData<T>);

/// What a pointer can point to: one [`DeviceCopy`] value, or a [`Shape`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in global or shared memory",
    note = "use plain data, or `[T]`, `[T; N]`, `Matrix<T>` or `Tile<T, R, C>` of plain data"
)]
pub trait Pointee {
    /// The sizes that a pointer carries.
    #[doc(hidden)]
    type Extent: Extent;
    /// Whether tensor cores may read it, which no barrier alone lets them do after a thread's write.
    #[doc(hidden)]
    const NEEDS_PROXY_FENCE: bool = false;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceCopy> Pointee for T {
    type Extent = ();
}

/// Sizes that a team must agree on.
pub trait Extent: Copy + Send + Sync + 'static {
    const IN_C: Type;

    fn words(self) -> [u64; 3];
}

impl Extent for () {
    const IN_C: Type = <()>::LAYOUT_IN_C;

    #[inline]
    fn words(self) -> [u64; 3] {
        [0, 0, 0]
    }
}

impl Extent for usize {
    const IN_C: Type = Type::of::<Self>("Slice", &[], Kind::Struct(&[("len", 0, usize::LAYOUT_IN_C)]));

    #[inline]
    fn words(self) -> [u64; 3] {
        [self as u64, 0, 0]
    }
}

/// The elements of a plane that exist, and the distance between its rows. Each takes one register.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rectangle {
    rows: u32,
    cols: u32,
    pitch: u32,
}

impl Rectangle {
    /// It leaves room to add a position within a tile, and still fit in 32 bits.
    pub const MAX_SIDE: usize = i32::MAX as usize;

    /// `None` if a side is too long.
    pub const fn new(rows: usize, cols: usize, pitch: usize) -> Option<Self> {
        match rows | cols | pitch {
            0..=Self::MAX_SIDE => Some(Self { rows: rows as u32, cols: cols as u32, pitch: pitch as u32 }),
            _ => None,
        }
    }

    #[inline]
    pub fn rows(self) -> usize {
        self.rows as usize
    }

    #[inline]
    pub fn cols(self) -> usize {
        self.cols as usize
    }

    #[inline]
    pub fn pitch(self) -> usize {
        self.pitch as usize
    }

    /// A part of this, which must be no larger.
    #[inline]
    pub(crate) fn cut(self, rows: usize, cols: usize) -> Self {
        Self { rows: rows as u32, cols: cols as u32, ..self }
    }

    /// The same bytes in elements of size `to`, if the rows and their distance make up whole ones.
    #[inline]
    pub(crate) fn regroup(self, from: usize, to: usize) -> Option<Self> {
        let whole = |elements: u32| {
            let bytes = (elements as usize).checked_mul(from)?;
            bytes.checked_div(to).filter(|_| bytes.is_multiple_of(to))
        };
        Self::new(self.rows(), whole(self.cols)?, whole(self.pitch)?)
    }

    /// Meaningless outside the plane.
    #[inline]
    pub(crate) fn offset(self, row: usize, col: usize) -> usize {
        (row as u32 as usize).wrapping_mul(self.pitch as usize).wrapping_add(col as u32 as usize)
    }

    /// Not `&&`, so that an access is under one predicate.
    #[inline]
    pub(crate) fn contains(self, row: usize, col: usize) -> bool {
        (row < self.rows()) & (col < self.cols())
    }
}

impl Extent for Rectangle {
    const IN_C: Type = Type::of::<Self>(
        "Matrix",
        &[],
        Kind::Struct(&[
            ("rows", offset_of!(Self, rows), u32::LAYOUT_IN_C),
            ("cols", offset_of!(Self, cols), u32::LAYOUT_IN_C),
            ("pitch", offset_of!(Self, pitch), u32::LAYOUT_IN_C),
        ]),
    );

    #[inline]
    fn words(self) -> [u64; 3] {
        [self.rows as u64, self.cols as u64, self.pitch as u64]
    }
}

/// One of the places that are dealt to threads in turn.
pub struct Slot<At> {
    pub at: At,
    pub offset: usize,
    /// False in the part of a tile that lies past the edge of its matrix.
    pub exists: bool,
}

/// `[T]`, `[T; N]`, [`Matrix`] or [`Tile`].
pub trait Shape: Pointee + Sealed {
    /// The type of an element.
    type Elem;
    /// A position: `I` in one dimension, `(row, column)` in two.
    type At<I>;

    /// Whether the type alone fixes [`slots`](Self::slots).
    #[doc(hidden)]
    const FIXED: bool;
    #[doc(hidden)]
    const IS_SLICE: bool = false;
    #[doc(hidden)]
    fn slots(extent: Self::Extent) -> usize;
    /// Slot number `slot`, which must be below [`slots`](Self::slots).
    #[doc(hidden)]
    fn slot<I>(extent: Self::Extent, slot: usize, index: I) -> Slot<Self::At<I>>;
}

/// A 1-D shape: `[T]` or `[T; N]`.
pub trait Line: Shape {}

/// A 2-D shape: [`Matrix`] or [`Tile`].
pub trait Plane: Shape + Pointee<Extent = Rectangle> {
    /// The rows and columns before clipping.
    #[doc(hidden)]
    fn frame(extent: Rectangle) -> (usize, usize);
}

/// A shape whose size is in its type, so that it can be allocated: `[T; N]` or [`Tile`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be allocated in shared memory",
    label = "expected `[T; N]` or `Tile<T, R, C>`, where `T` is `DeviceCopy`",
    note = "for a length chosen at launch, take a `DynShared<T>` parameter",
    note = "a pointer is not `DeviceCopy`: it means nothing outside the thread that holds it"
)]
pub trait Fixed: Shape<Elem: DeviceCopy> + 'static {
    #[doc(hidden)]
    const EXTENT: Self::Extent;
    /// The elements that it takes up, with padding.
    #[doc(hidden)]
    const ELEMENTS: usize;
    #[doc(hidden)]
    const ALIGN: usize = align_of::<Self::Elem>();
}

macro_rules! lines {
    ($([$($generics:tt)*] $Shape:ty, $fixed:literal, |$extent:tt| $len:expr;)*) => {$(
        impl<$($generics)*> Sealed for $Shape {}
        impl<$($generics)*> Line for $Shape {}

        impl<$($generics)*> Shape for $Shape {
            type Elem = T;
            type At<I> = I;
            const FIXED: bool = $fixed;
            const IS_SLICE: bool = !$fixed;

            #[inline]
            fn slots($extent: Self::Extent) -> usize {
                $len
            }

            #[inline]
            fn slot<I>(_: Self::Extent, slot: usize, index: I) -> Slot<I> {
                Slot { at: index, offset: slot, exists: true }
            }
        }
    )*};
}
lines! {
    [T] [T], false, |len| len;
    [T: DeviceCopy, const N: usize] [T; N], true, |_| N;
}

#[diagnostic::do_not_recommend]
impl<T> Pointee for [T] {
    type Extent = usize;
}

macro_rules! planes {
    ($([$($generics:tt)*] $Shape:ty, $fixed:literal, |$extent:tt| $frame:expr;)*) => {$(
        impl<$($generics)*> Sealed for $Shape {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Pointee for $Shape {
            type Extent = Rectangle;
        }

        impl<$($generics)*> Plane for $Shape {
            #[inline]
            fn frame($extent: Rectangle) -> (usize, usize) {
                $frame
            }
        }

        impl<$($generics)*> Shape for $Shape {
            type Elem = T;
            type At<I> = (usize, usize);
            const FIXED: bool = $fixed;

            #[inline]
            fn slots(extent: Rectangle) -> usize {
                let (rows, cols) = Self::frame(extent);
                if $fixed { rows.saturating_mul(cols) } else { rows.wrapping_mul(cols) }
            }

            #[inline]
            fn slot<I>(extent: Rectangle, slot: usize, _: I) -> Slot<(usize, usize)> {
                let (row, col) = row_and_column(slot, Self::frame(extent).1);
                let exists = !$fixed || extent.contains(row, col);
                Slot { at: (row, col), offset: extent.offset(row, col), exists }
            }
        }
    )*};
}
planes! {
    [T] Matrix<T>, false, |extent| (extent.rows(), extent.cols());
    [T, const R: usize, const C: usize, const PAD: usize] Tile<T, R, C, PAD>, true, |_| (R, C);
}

/// Where item `position` lies in rows of `width`, or of one if `width` is 0.
#[inline]
pub fn row_and_column(position: usize, width: usize) -> (usize, usize) {
    let width = width.max(1);
    (position / width, position % width)
}

#[diagnostic::do_not_recommend]
impl<T: DeviceCopy, const N: usize> Fixed for [T; N] {
    const EXTENT: () = ();
    const ELEMENTS: usize = N;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceCopy, const R: usize, const C: usize, const PAD: usize> Fixed for Tile<T, R, C, PAD> {
    const EXTENT: Rectangle = Rectangle::new(R, C, C.strict_add(PAD)).expect("this tile is far too large");
    const ELEMENTS: usize = R * Self::EXTENT.pitch as usize;
}
