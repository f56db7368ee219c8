//! Blocks that run at the same time, and can reach each other's shared memory.

use crate::arch::tensor::{Peers, RemoteAddress, gather, needs};
use crate::arch::{self, Address, Collective, Level, Operation, fail, note, on_cpu};
use crate::index::Position;
use crate::kernel::WholeWarps;
use crate::shape::Extent;
use crate::team::rank;
use crate::view::View;
use crate::*;
use core::marker::PhantomData;
use core::ops::Index;
use warpsafe_abi::{Feature, MAX_CLUSTER_BLOCKS};

/// `C` blocks of `N` threads, which run at the same time. A kernel that takes this in place of its [`Block`] is launched
/// in whole clusters. `C` is from 1 to 8, and more than 1 needs `sm_90`.
#[derive(Clone, Copy)]
pub struct Cluster<const C: usize, const N: usize>(Local);

impl<const C: usize, const N: usize> Unit for Cluster<C, N> {
    const BLOCKS: usize = {
        assert!(0 < C && C <= MAX_CLUSTER_BLOCKS, "a cluster has from 1 to 8 blocks");
        C
    };

    #[inline(always)]
    unsafe fn current() -> Self {
        Self(PhantomData)
    }
}

#[diagnostic::do_not_recommend]
impl<const C: usize, const N: usize> WholeWarps for Cluster<C, N> where Block<N>: WholeWarps {}
#[diagnostic::do_not_recommend]
impl<const C: usize, const N: usize> Within<Grid> for Cluster<C, N> {}
#[diagnostic::do_not_recommend]
impl<const C: usize, const N: usize> Within<Cluster<C, N>> for Block<N> {}
#[diagnostic::do_not_recommend]
impl<const C: usize, const N: usize> Within<Cluster<C, N>> for Warp {}

impl<const C: usize, const N: usize> Cluster<C, N> {
    /// The calling thread's block.
    #[inline]
    pub fn block(self) -> Block<N> {
        Block::CURRENT
    }

    /// This cluster's position in the grid.
    #[inline]
    pub fn index(self) -> usize {
        arch::cluster()
    }

    /// The position of the calling thread's block in this cluster.
    #[inline]
    pub fn rank(self) -> usize {
        rank::<Block<N>, Self>()
    }

    /// Lets `work` read every block's `boxed`. The whole cluster must call this, with the box of one allocation.
    ///
    /// The cluster meets before and after `work`, so no block changes its box or ends while another may read it.
    #[inline]
    #[track_caller]
    pub fn share<T: Shape + ?Sized + 'static, R>(
        self,
        boxed: &SharedBox<T>,
        work: impl FnOnce(Distributed<T>) -> R,
    ) -> R {
        lend(boxed, Operation::OpenToRead, |peers| {
            work(Distributed { peers, extent: boxed.view().extent, borrow: PhantomData })
        })
    }

    /// As [`share`](Self::share), but every thread of the cluster may update every element, atomically.
    #[inline]
    #[track_caller]
    pub fn share_atomic<T: Line + ?Sized + 'static, R>(
        self,
        boxed: &mut SharedBox<T>,
        work: impl FnOnce(Distributed<[Atomic<T::Elem>]>) -> R,
    ) -> R {
        lend(boxed, Operation::Atomic, |peers| {
            on_cpu!(let peers = peers.of_atomics(););
            work(Distributed { peers, extent: boxed.view().len(), borrow: PhantomData })
        })
    }
}

#[inline]
#[track_caller]
fn lend<T: Shape + ?Sized + 'static, R>(
    boxed: &SharedBox<T>,
    access: Operation,
    work: impl FnOnce(Peers) -> R,
) -> R {
    needs(Feature::Cluster);
    let view = boxed.view();
    // On a GPU, one allocation has the same address in every block. On the CPU, `gather` finds each block's.
    let ([a, b, c], address) =
        (view.extent.words(), if cfg!(warpsafe_gpu) { view.address.bits() } else { 0 });
    let operands = [address, a, b, c, access as u64, 0];
    arch::divide(&Collective { operands, ..Collective::of::<T>(Level::Cluster, Operation::Share) }, false);
    on_cpu!(view.agree::<Thread, Block<0>>(Operation::Share, 0, 0););
    let (peers, _loan) = gather(Level::Cluster, view.address, &boxed.lease);
    arch::finish_opening(Level::Cluster);
    let result = work(peers);
    // No allocation in `work` may take the box's place.
    arch::raw_access(view.address.bits());
    arch::finish_opening(Level::Cluster);
    result
}

/// One box in each block of a [`Cluster`].
pub struct Distributed<'a, T: Pointee + ?Sized> {
    peers: Peers,
    extent: T::Extent,
    borrow: Local<&'a T>,
}

impl<'a, T: Pointee + ?Sized> Distributed<'a, T> {
    /// That of the block at position `rank` in the cluster.
    #[inline]
    #[track_caller]
    pub fn of(self, rank: usize) -> Remote<'a, T> {
        if rank >= arch::cluster_blocks() {
            fail!(Level::Thread, "there is no block {} in a cluster of {}", rank, arch::cluster_blocks());
        }
        Remote { view: View { address: self.peers.remote(rank), extent: self.extent }, borrow: PhantomData }
    }
}

/// The shared memory of some block of the cluster. It is indexed as [`Shared`] is, and converts to no other pointer.
pub struct Remote<'a, T: Pointee + ?Sized> {
    view: View<RemoteAddress, T>,
    borrow: Local<&'a T>,
}

impl<T: Shape<Elem: DeviceCopy> + ?Sized> Remote<'_, T> {
    /// The element at `at`, or `default` outside the bounds.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub fn get_or(self, at: impl SharedIndex<T, One: Position<T>>, default: T::Elem) -> T::Elem {
        let at = at.one();
        if !at.is_within(self.view.extent) {
            return default;
        }
        let element = self.view.element(Position::offset(at, self.view.extent));
        note!(self.view, element, Read);
        // SAFETY: it is in bounds, and readable.
        unsafe { element.read() }
    }
}

impl<T: Shape + ?Sized, I: SharedIndex<T>> Index<I> for Remote<'_, T> {
    type Output = I::Selected;

    #[inline]
    fn index(&self, at: I) -> &I::Selected {
        // SAFETY: it is in bounds, and readable.
        unsafe { &*at.select(self.view) }
    }
}

macro_rules! copies {
    ($($Pointer:ident)*) => {$(
        impl<T: Pointee + ?Sized> Copy for $Pointer<'_, T> {}

        impl<T: Pointee + ?Sized> Clone for $Pointer<'_, T> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}
copies!(Distributed Remote);
