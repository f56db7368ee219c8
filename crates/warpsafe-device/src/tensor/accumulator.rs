//! The sums of matrix products, in registers.

use super::factor::word_of;
use super::registers::{Registers, corner_of_piece, expect_columns, lane, place_of_sum};
use super::{Factor, FragmentA, Half, Held, Rows, Staged, Swizzled};
use crate::arch::tensor::{IS_HARDWARE, has, store_matrices};
use crate::arch::{Address, Level, Operation, SharedAddress, fail, note};
use crate::view::View;
use crate::{GlobalMut, SharedMut, Team, Thread, Tile, Vec2, Warp};
use warpsafe_abi::Feature;

type Sums<const R: usize, const C: usize, O> = Registers<f32, <Rows<R> as Held<O>>::Bands<[u16; C]>>;

/// `R` x `C` sums, spread over the registers of a [`Warp`] or a [`Warpgroup`](crate::Warpgroup). `C` is a multiple
/// of 16, up to 256.
#[derive(Clone, Copy)]
pub struct Accumulator<const R: usize, const C: usize, O>
where
    Rows<R>: Held<O>,
{
    pub(super) sums: Sums<R, C, O>,
}

/// One `f32` for each row of an [`Accumulator`] of `R` rows.
#[derive(Clone, Copy)]
pub struct PerRow<const R: usize, O>(Registers<f32, <Rows<R> as Held<O>>::Bands<[f32; 2]>>)
where
    Rows<R>: Held<O>;

impl<const R: usize, O: Team> PerRow<R, O>
where
    Rows<R>: Held<O>,
{
    /// `value` for every row.
    #[inline]
    pub fn splat(_team: O, value: f32) -> Self {
        Self(Registers::from_fn(|_| value))
    }

    /// `change(value)` for each row.
    #[inline]
    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self(Registers::from_fn(|i| change(self.0[i])))
    }

    /// `combine(own, other's)` for each row.
    #[inline]
    pub fn zip(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self(Registers::from_fn(|i| combine(self.0[i], other.0[i])))
    }
}

impl<const R: usize, const C: usize, O: Team> Accumulator<R, C, O>
where
    Rows<R>: Held<O>,
{
    /// All zeros.
    #[inline]
    pub fn zero(_team: O) -> Self {
        Self::from_fn(|_| 0.0)
    }

    #[inline]
    pub(super) fn from_fn(sum: impl FnMut(usize) -> f32) -> Self {
        const { expect_columns(C) };
        Self { sums: Registers::from_fn(sum) }
    }

    /// `change(sum)` for each sum.
    #[inline]
    pub fn map(&self, mut change: impl FnMut(f32) -> f32) -> Self {
        Self::from_fn(|i| change(self.sums[i]))
    }

    /// `change((row, column), sum)` for each sum. Each thread calls it for those that it holds.
    #[inline]
    pub fn map_at(&self, mut change: impl FnMut((usize, usize), f32) -> f32) -> Self {
        Self::from_fn(|i| change(place_of_sum::<C, O>(i), self.sums[i]))
    }

    /// `change(sum, of_column(its column))` for each sum. Two rows share each call of `of_column`.
    #[inline]
    pub fn map_columns<V: Copy>(
        &self,
        of_column: impl Fn(usize) -> V,
        mut change: impl FnMut(f32, V) -> f32,
    ) -> Self {
        let (mut mapped, mut pair) = (*self, 0);
        while pair < self.sums.len() / 2 {
            let upper = pair / 2 * 4 + pair % 2;
            let value = of_column(place_of_sum::<C, O>(upper).1);
            mapped.sums[upper] = change(self.sums[upper], value);
            mapped.sums[upper + 2] = change(self.sums[upper + 2], value);
            pair += 1;
        }
        mapped
    }

    /// `change(sum, the value for its row)` for each sum.
    #[inline]
    pub fn map_rows(&self, rows: &PerRow<R, O>, mut change: impl FnMut(f32, f32) -> f32) -> Self {
        Self::from_fn(|i| change(self.sums[i], rows.0[i / (C / 2) * 2 + i / 2 % 2]))
    }

    /// Combines each row's sums with `op`, which must be associative and commutative. Whole warps must call this.
    #[inline]
    #[track_caller]
    pub fn reduce_rows(&self, op: impl Fn(f32, f32) -> f32) -> PerRow<R, O> {
        let mut rows = PerRow::<R, O>(Registers::from_fn(|row| {
            let pair = |n: usize| row / 2 * (C / 2) + 4 * n + row % 2 * 2;
            // Two chains, which overlap.
            let (mut even, mut odd, mut n) = (self.sums[pair(0)], self.sums[pair(0) + 1], 1);
            while n < C / 8 {
                (even, odd, n) = (op(even, self.sums[pair(n)]), op(odd, self.sums[pair(n) + 1]), n + 1);
            }
            op(even, odd)
        }));
        let mut i = 0;
        while i < 2 * rows.0.len() {
            let own = rows.0[i / 2];
            rows.0[i / 2] = op(own, Warp::CURRENT.shuffle_xor(own, 1 + i % 2));
            i += 1;
        }
        rows
    }

    /// Cuts the columns into parts of `N`, and gives part number `index`.
    #[inline]
    #[track_caller]
    pub fn columns<const N: usize>(&self, index: usize) -> Accumulator<R, N, O> {
        const { assert!(C.is_multiple_of(N), "a part's columns must divide those of the accumulator") };
        if index >= C / N {
            fail!(Level::Thread, "the accumulator has {} such parts, so none is number {}", C / N, index);
        }
        let sum = |i: usize| self.sums[i / (N / 2) * (C / 2) + index * (N / 2) + i % (N / 2)];
        Accumulator::from_fn(sum)
    }

    /// The sums, rounded, as the left operand of another product. Nothing leaves the registers.
    #[inline]
    pub fn to_fragment<T: Half>(&self) -> FragmentA<T, R, C, O> {
        FragmentA { words: Registers::from_fn(|i| word_of::<T>(self.pair(i))) }
    }

    #[inline]
    fn pair(&self, i: usize) -> [f32; 2] {
        [self.sums[2 * i], self.sums[2 * i + 1]]
    }

    /// # Safety
    ///
    /// The team must own the memory, which must have `R` x `C` elements, and its rows must be whole chunks.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub(super) unsafe fn write<S: Staged<Elem: Factor>>(&self, to: View<SharedAddress, S>) {
        let (by_squares, mut i) = (IS_HARDWARE && size_of::<S::Elem>() == 2 && has(Feature::TensorCopy), 0);
        while by_squares && i < self.sums.len() / 2 {
            let (row, col) = corner_of_piece::<C, O>(i, 8);
            let own_row = to.part::<S::Elem>(S::offset(row + lane() % 16, col + lane() / 16 * 8), ());
            let word = |n: usize| word_of::<S::Elem>(self.pair(i + n));
            // SAFETY: passed on to the caller.
            unsafe { store_matrices(own_row.address, [word(0), word(1), word(2), word(3)]) };
            i += 4;
        }
        while !by_squares && i < self.sums.len() / 2 {
            let (row, col) = place_of_sum::<C, O>(2 * i);
            let pair = to.element(S::offset(row, col)).cast::<Vec2<S::Elem>>();
            note!(to, pair, Write);
            // SAFETY: passed on to the caller. One thread holds each pair.
            unsafe { pair.write(Factor::round(self.pair(i))) };
            i += 1;
        }
    }
}

impl<T: Factor, const R: usize, const C: usize, O: Team> SharedMut<'_, Swizzled<T, R, C>, O> {
    /// Sets the elements to `sums`, rounded.
    #[inline]
    #[track_caller]
    pub fn store(self, sums: &Accumulator<R, C, O>)
    where
        Rows<R>: Held<O>,
    {
        self.view.agree::<Thread, O>(Operation::Store, 0, 0);
        // SAFETY: the team owns the memory, and has agreed on this division.
        unsafe { sums.write(self.view) }
    }
}

impl<T: Factor, const R: usize, const C: usize, O: Team> GlobalMut<'_, Tile<T, R, C>, O> {
    /// Sets the elements to `sums`, rounded. Those past the edge of the matrix are left out.
    #[inline]
    #[track_caller]
    pub fn store(self, sums: &Accumulator<R, C, O>)
    where
        Rows<R>: Held<O>,
    {
        let (view, mut i) = (self.view, 0);
        view.agree::<Thread, O>(Operation::Store, 0, 0);
        let in_pairs = view.address.bits().is_multiple_of(2 * size_of::<T>() as u64)
            & (view.extent.pitch() | view.extent.cols()).is_multiple_of(2);
        while i < sums.sums.len() / 2 {
            let ((row, col), pair) = (place_of_sum::<C, O>(2 * i), T::round(sums.pair(i)));
            let first = view.element(view.extent.offset(row, col));
            // SAFETY: the team owns the memory, and one thread holds each pair. Only elements that exist are written.
            unsafe {
                if in_pairs & view.extent.contains(row, col) {
                    note!(view, first.cast::<Vec2<T>>(), Write);
                    first.cast::<Vec2<T>>().write(pair);
                } else if view.extent.contains(row, col) {
                    note!(view, first, Write);
                    first.write(pair[0]);
                    if view.extent.contains(row, col + 1) {
                        note!(view, first.add(1), Write);
                        first.add(1).write(pair[1]);
                    }
                }
            }
            i += 1;
        }
    }
}
