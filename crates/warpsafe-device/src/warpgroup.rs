//! Four warps, which share the tensor cores' largest instructions.

use crate::arch;
use crate::{Block, Cluster, Fixed, Grid, Local, SharedBox, UninitShared, Warp, Within};
use core::marker::PhantomData;

/// 128 threads: four warps in a row.
#[derive(Clone, Copy)]
pub struct Warpgroup(Local);

/// A block that is made of whole [`Warpgroup`]s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not made of whole warpgroups",
    label = "expected a block of 128, 256, ... or 1024 threads",
    note = "a warpgroup is four warps, which is 128 threads"
)]
pub trait WholeGroups: crate::sealed::Sealed {}

macro_rules! block_sizes {
    ($($groups:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl WholeGroups for Block<{ 128 * $groups }> {}
        #[diagnostic::do_not_recommend]
        impl<const C: usize> WholeGroups for Cluster<C, { 128 * $groups }> {}
    )*};
}
block_sizes!(1 2 3 4 5 6 7 8);

impl<const N: usize> Block<N> {
    /// The calling thread's warpgroup.
    #[inline]
    pub fn warpgroup(self) -> Warpgroup
    where
        Self: WholeGroups,
    {
        Warpgroup::CURRENT
    }
}

impl Warpgroup {
    pub(crate) const CURRENT: Self = Self(PhantomData);

    /// This warpgroup's position in its block.
    #[inline]
    pub fn index(self) -> usize {
        arch::group()
    }

    /// The calling thread's warp.
    #[inline]
    pub fn warp(self) -> Warp {
        Warp::CURRENT
    }

    /// Allocates shared memory for this warpgroup alone, which its [`sync`](crate::Team::sync) opens.
    /// Thread `t` computes elements `t`, `t + 128`, ...
    #[inline]
    #[track_caller]
    pub fn shared<T: Fixed>(self, element: impl FnMut(T::At<usize>) -> T::Elem) -> SharedBox<T, Self> {
        UninitShared::allocate::<Self, T>(T::EXTENT).init::<Self>(element)
    }
}

#[diagnostic::do_not_recommend]
impl Within<Grid> for Warpgroup {}
#[diagnostic::do_not_recommend]
impl<const C: usize, const N: usize> Within<Cluster<C, N>> for Warpgroup {}
#[diagnostic::do_not_recommend]
impl<const N: usize> Within<Block<N>> for Warpgroup {}
#[diagnostic::do_not_recommend]
impl Within<Warpgroup> for Warp {}
