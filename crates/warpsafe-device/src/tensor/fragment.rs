//! The operands of matrix products, in registers.

use super::factor::Layout;
use super::part::Stored;
use super::registers::{Registers, corner_of_piece, expect_columns, lane};
use super::swizzled::CHUNK_BYTES;
use super::{Factor, Held, Operand, Rows};
use crate::arch::tensor::{IS_HARDWARE, load_matrices};
use crate::arch::{Address, Operation, on_cpu};
use crate::{Team, Warp};

/// The `M` x `K` left operand of a product, spread over the registers of a [`Warp`] or a [`Warpgroup`](crate::Warpgroup).
#[derive(Clone, Copy)]
pub struct FragmentA<T: Factor, const M: usize, const K: usize, O>
where
    Rows<M>: Held<O>,
{
    /// One for each piece of 8 rows and 16 bytes.
    pub(super) words: Registers<u32, <Rows<M> as Held<O>>::Bands<[T::Share; K]>>,
}

/// The `K` x `N` right operand of a product, spread over the registers of a [`Warp`].
#[derive(Clone, Copy)]
pub struct FragmentB<T: Factor, const K: usize, const N: usize>
where
    Rows<N>: Held<Warp>,
{
    pub(super) transposed: FragmentA<T, N, K, Warp>,
}

impl<T: Factor, const M: usize, const K: usize, O: Team> FragmentA<T, M, K, O>
where
    Rows<M>: Held<O>,
{
    /// Reads `tile` with `ldmatrix`. The whole team must call this, with the same tile.
    #[inline]
    #[track_caller]
    pub fn load<P: Operand<T, M, K>>(_team: O, tile: P) -> Self {
        Self::read(tile.stored(), !P::Layout::IS_ROW_MAJOR)
    }

    #[inline]
    #[track_caller]
    fn read(tile: Stored, transposes: bool) -> Self {
        const { expect_columns(K) };
        tile.agree::<O>(Operation::Fragment);
        on_cpu!(let site = crate::arch::site(););
        let (width, in_word) = (CHUNK_BYTES / size_of::<T>(), 4 / size_of::<T>());
        let turned = |row: usize, col: usize| if transposes { (col, row) } else { (row, col) };
        let mut four = [0; 4];
        let word = |i: usize| {
            // `ldmatrix` transposes only 16-bit elements.
            if IS_HARDWARE && (in_word == 2 || !transposes) {
                if i.is_multiple_of(4) {
                    let (top, left) = corner_of_piece::<K, O>(i, width);
                    let (row, col) = turned(top + lane() / 8 % 2 * 8, left + lane() / 16 * width);
                    // SAFETY: the whole warp is here, and each lane names one row of a piece of the tile.
                    four = unsafe { load_matrices(tile.element::<T>((row + lane() % 8, col)), transposes) };
                }
                return four[i % 4];
            }
            let ((top, left), mut word) = (corner_of_piece::<K, O>(i, width), 0_u32);
            for n in 0..in_word {
                let from = tile.element::<T>(turned(top + lane() / 4, left + lane() % 4 * in_word + n));
                on_cpu!(from.note(from.pointer().cast::<T>(), crate::arch::Touch::Read, false, site););
                // SAFETY: it is in the tile, and the word has room for it.
                unsafe { (&raw mut word).cast::<T>().add(n).write(from.pointer().cast::<T>().read()) };
            }
            word
        };
        Self { words: Registers::from_fn(word) }
    }
}

impl<T: Factor, const K: usize, const N: usize> FragmentB<T, K, N>
where
    Rows<N>: Held<Warp>,
{
    /// Reads `tile` with `ldmatrix`. The whole warp must call this, with the same tile.
    #[inline]
    #[track_caller]
    pub fn load<P: Operand<T, K, N>>(_warp: Warp, tile: P) -> Self {
        Self { transposed: FragmentA::read(tile.stored(), P::Layout::IS_ROW_MAJOR) }
    }
}
