//! How a matrix is spread over the registers of a warp or a warpgroup.
//!
//! A warp holds squares of 16 x 16 in row-major order, and each warp of a warpgroup has 16 of the 64 rows.

use crate::arch::Level;
use crate::sealed::Sealed;
use crate::team::rank;
use crate::{Local, Team, Thread, Warp, Warpgroup};
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};

/// The rows of a matrix, as a type.
pub struct Rows<const R: usize>;

/// A matrix of so many [`Rows`] fits the registers of team `O`.
#[diagnostic::on_unimplemented(
    message = "tensor cores have no matrix of `{Self}` for a `{O}`",
    label = "no instruction has this shape",
    note = "a `Warp` holds a multiple of 16 rows up to 256, a `Warpgroup` exactly 64, and no other team any"
)]
pub trait Held<O>: Sealed {
    /// A `T` for each 16 rows that a warp has.
    #[doc(hidden)]
    type Bands<T: Copy>: Copy;
}

impl<const R: usize> Sealed for Rows<R> {}

macro_rules! rows {
    ($($bands:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Held<Warp> for Rows<{ 16 * $bands }> {
            type Bands<T: Copy> = [T; $bands];
        }
    )*};
}
rows!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);

#[diagnostic::do_not_recommend]
impl Held<Warpgroup> for Rows<64> {
    type Bands<T: Copy> = [T; 1];
}

pub const fn expect_columns(cols: usize) {
    assert!(
        0 < cols && cols <= 256 && cols.is_multiple_of(16),
        "tensor cores take a multiple of 16 columns, up to 256"
    );
}

/// The bytes of `A`, as registers of type `T`. An array's length cannot be computed from a constant parameter, so `A` has
/// a lane's share of each column: half an element.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Registers<T, A>(A, Local<T>);

impl<T, A> Registers<T, A> {
    pub const LEN: usize = size_of::<A>() / size_of::<T>();

    #[inline]
    pub fn from_fn(mut value: impl FnMut(usize) -> T) -> Self {
        const { assert!(size_of::<A>() == size_of::<Self>()) };
        let (mut all, mut i) = (MaybeUninit::<Self>::uninit(), 0);
        // SAFETY: `A` is integers, with the size and alignment of so many `T`.
        unsafe {
            while i < Self::LEN {
                all.as_mut_ptr().cast::<T>().add(i).write(value(i));
                i += 1;
            }
            all.assume_init()
        }
    }
}

impl<T, A> Deref for Registers<T, A> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `A` is integers, with the size and alignment of so many `T`.
        unsafe { &*core::ptr::slice_from_raw_parts((&raw const self.0).cast(), Self::LEN) }
    }
}

impl<T, A> DerefMut for Registers<T, A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: `A` is integers, with the size and alignment of so many `T`.
        unsafe { &mut *core::ptr::slice_from_raw_parts_mut((&raw mut self.0).cast(), Self::LEN) }
    }
}

#[inline]
pub fn lane() -> usize {
    rank::<Thread, Warp>()
}

/// The first row of the caller's warp.
#[inline]
pub fn top<O: Team>() -> usize {
    if matches!(O::LEVEL, Level::Group) { 16 * rank::<Warp, O>() } else { 0 }
}

/// The corner of a warp's piece number `i`, of 8 rows and `width` columns. They go down 16 rows, and then across.
#[inline]
pub fn corner_of_piece<const C: usize, O: Team>(i: usize, width: usize) -> (usize, usize) {
    let (across, pair) = (C / width, i / 2);
    (top::<O>() + pair / across * 16 + i % 2 * 8, pair % across * width)
}

/// The row and column of the caller's sum number `i`.
#[inline]
pub fn place_of_sum<const C: usize, O: Team>(i: usize) -> (usize, usize) {
    let (row, col) = corner_of_piece::<C, O>(i / 2, 8);
    (row + lane() / 4, col + lane() % 4 * 2 + i % 2)
}
