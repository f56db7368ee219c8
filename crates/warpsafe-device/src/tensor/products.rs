//! Matrix products on the tensor cores.

use super::factor::{Layout, Readable};
use super::part::Stored;
use super::{Accumulator, Factor, FragmentA, FragmentB, Held, Operand, Part, Rows, Swizzled};
use crate::arch::tensor::{finish_group_product, needs, start_group_product, warp_product};
use crate::arch::{self, Address, Collective, Level, Operation};
use crate::sealed::Sealed;
use crate::{Shared, Warp, Warpgroup};
use warpsafe_abi::Feature;

impl Warp {
    /// Adds `a` times `b` to `sums`, with `mma.sync`. It needs `sm_80`, and the whole warp must call it.
    #[inline]
    #[track_caller]
    pub fn mma<T: Factor, const M: usize, const K: usize, const N: usize>(
        self,
        sums: &mut Accumulator<M, N, Self>,
        a: &FragmentA<T, M, K, Self>,
        b: &FragmentB<T, K, N>,
    ) where
        Rows<M>: Held<Self>,
        Rows<N>: Held<Self>,
    {
        needs(Feature::WarpProduct);
        arch::divide(&Collective::of::<T>(Level::Warp, Operation::Multiply), false);
        let (sums, a, b) = (sums.sums.as_chunks_mut::<4>().0, &*a.words, &*b.transposed.words);
        let (steps, mut i) = (K / T::DEPTH, 0);
        while i < steps * sums.len() {
            let (step, piece) = (i / sums.len(), i % sums.len());
            let (down, across) = (piece / (N / 8), piece % (N / 8));
            let (of_a, of_b) = (4 * (down * steps + step), 4 * (across / 2 * steps + step) + across % 2);
            let a = [a[of_a], a[of_a + 1], a[of_a + 2], a[of_a + 3]];
            // SAFETY: the whole warp is here.
            unsafe { warp_product::<T>(&mut sums[piece], a, [b[of_b], b[of_b + 2]]) };
            i += 1;
        }
    }
}

/// 64 x `K` of `T`, in shared memory or in registers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a left operand for a warpgroup",
    label = "expected exactly 64 rows of a swizzled tile, or a `&FragmentA` of this warpgroup",
    note = "a box opens only at a barrier: pass `block.sync(&boxed)`",
    note = "tensor cores read only `Swizzled` tiles: a plain `Tile` has its elements in another order",
    note = "`tile.part::<64, K>(group.index(), 0)` gives each warpgroup its rows"
)]
pub trait Left<T, const K: usize>: Sealed {
    type Layout: Layout;
    const IS_SHARED: bool;
    const IS_ROW_MAJOR: bool = Self::Layout::IS_ROW_MAJOR;

    fn stored(&self) -> Option<Stored>;
    fn words(&self) -> &[u32];
}

macro_rules! shared_lefts {
    ($([$($generics:tt)*] $Left:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Factor, const K: usize, $($generics)*> Left<T, K> for $Left {
            type Layout = <Self as Operand<T, 64, K>>::Layout;
            const IS_SHARED: bool = true;

            #[inline]
            fn stored(&self) -> Option<Stored> {
                Some(Operand::stored(*self))
            }

            #[inline]
            fn words(&self) -> &[u32] {
                &[]
            }
        }
    )*};
}
shared_lefts! {
    [] Shared<'_, Swizzled<T, 64, K>>;
    [L: Layout] Part<'_, T, 64, K, L>;
}

impl<T: Factor, const K: usize> Sealed for &FragmentA<T, 64, K, Warpgroup> {}

#[diagnostic::do_not_recommend]
impl<T: Factor, const K: usize> Left<T, K> for &FragmentA<T, 64, K, Warpgroup> {
    type Layout = super::RowMajor;
    const IS_SHARED: bool = false;

    #[inline]
    fn stored(&self) -> Option<Stored> {
        None
    }

    #[inline]
    fn words(&self) -> &[u32] {
        &self.words
    }
}

impl Warpgroup {
    /// Adds `a` times `b` to `sums`, with `wgmma`. It needs `sm_90a`, and the whole warpgroup must call it, with the same
    /// tiles.
    ///
    /// `a` is 64 x `K`: an [`Operand`], or a reference to a [`FragmentA`].
    #[inline]
    #[track_caller]
    pub fn mma<T: Factor, const K: usize, const N: usize, A, B>(
        self,
        sums: &mut Accumulator<64, N, Self>,
        a: A,
        b: B,
    ) where
        A: Left<T, K, Layout: Readable<T>>,
        B: Operand<T, K, N, Layout: Layout<Transposed: Readable<T>>>,
    {
        self.mma_while(sums, a, b, || {});
    }

    /// As [`mma`](Self::mma), and runs `work` while the tensor cores do.
    #[inline]
    #[track_caller]
    pub fn mma_while<T: Factor, const K: usize, const N: usize, A, B, R>(
        self,
        sums: &mut Accumulator<64, N, Self>,
        a: A,
        b: B,
        work: impl FnOnce() -> R,
    ) -> R
    where
        A: Left<T, K, Layout: Readable<T>>,
        B: Operand<T, K, N, Layout: Layout<Transposed: Readable<T>>>,
    {
        multiply::<T, K, N, A, B::Layout, R>(&mut sums.sums, a, b.stored(), true, work)
    }

    /// `a` times `b`. It is as [`mma`](Self::mma) on zeros, but writes none.
    #[inline]
    #[track_caller]
    pub fn product<T: Factor, const K: usize, const N: usize, A, B>(
        self,
        a: A,
        b: B,
    ) -> Accumulator<64, N, Self>
    where
        A: Left<T, K, Layout: Readable<T>>,
        B: Operand<T, K, N, Layout: Layout<Transposed: Readable<T>>>,
    {
        let mut sums = Accumulator::from_fn(|_| arch::tensor::any_sum());
        multiply::<T, K, N, A, B::Layout, ()>(&mut sums.sums, a, b.stored(), false, || {});
        sums
    }
}

#[inline]
#[track_caller]
fn multiply<T: Factor, const K: usize, const N: usize, A: Left<T, K>, B: Layout, R>(
    sums: &mut [f32],
    a: A,
    b: Stored,
    adds: bool,
    work: impl FnOnce() -> R,
) -> R {
    const { assert!(K > 0 && K.is_multiple_of(T::DEPTH), "`wgmma` adds up 32 bytes of a row at a time") };
    needs(Feature::GroupProduct);
    if let Some(a) = a.stored() {
        a.agree::<Warpgroup>(Operation::Multiply);
    }
    b.agree::<Warpgroup>(Operation::Multiply);
    // SAFETY: the whole warpgroup is here. The tiles have been fenced, and all stays borrowed until the wait.
    unsafe { start_group_product::<T, K, N, A, B>(sums, &a, b, adds) };
    let result = work();
    // SAFETY: the whole warpgroup is here.
    unsafe { finish_group_product(sums, a.words()) };
    // No allocation in `work` may take a tile's place.
    arch::raw_access(b.address.bits());
    arch::raw_access(a.stored().map_or(0, |a| a.address.bits()));
    result
}
