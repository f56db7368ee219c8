//! Allocations in shared memory.

use crate::arch::{self, Address, Collective, Lease, Level, Operation, SharedAddress, Size};
use crate::view::View;
use crate::{Block, DeviceCopy, Fixed, Local, Pointee, RawShared, Shape, Team};
use core::marker::PhantomData;
use warpsafe_abi::WARP_THREADS;

/// The owner of a box that a block of any size allocated.
pub enum WholeBlock {}

/// Initialised shared memory, owned by a block or by a [`Warp`](crate::Warp). It opens only at that
/// team's [`sync`](Team::sync).
///
/// It can be moved, kept in a struct and returned like any value.
pub struct SharedBox<T: Pointee + ?Sized, O = WholeBlock> {
    view: View<SharedAddress, T>,
    #[cfg_attr(target_arch = "nvptx64", allow(dead_code))]
    pub(crate) lease: Lease,
    owner: Local<(*mut T, O)>,
}

impl<T: Pointee + ?Sized, O> SharedBox<T, O> {
    #[inline]
    pub(crate) fn view(&self) -> View<SharedAddress, T> {
        self.view
    }
}

/// Only the CPU has anything to free, but borrows must end alike in both builds.
impl<T: Pointee + ?Sized, O> Drop for SharedBox<T, O> {
    #[inline]
    fn drop(&mut self) {}
}

impl<T: Fixed> Size for T {
    const BYTES: usize = T::ELEMENTS.saturating_mul(size_of::<T::Elem>());
    const ALIGN: usize = <T as Fixed>::ALIGN;
}

/// One `T` for each warp in a block of `N` threads.
pub(crate) struct ForEachWarp<T, const N: usize>(T);

impl<T, const N: usize> Size for ForEachWarp<T, N> {
    const BYTES: usize = (N / WARP_THREADS).saturating_mul(size_of::<T>());
    const ALIGN: usize = align_of::<T>();
}

/// Shared memory with no values in it yet, as CUDA's `__shared__`.
pub struct UninitShared<T: Pointee + ?Sized, O = WholeBlock>(pub(crate) SharedBox<T, O>);

impl<T: Shape<Elem: DeviceCopy> + ?Sized + 'static, O> UninitShared<T, O> {
    #[inline]
    #[track_caller]
    pub(crate) fn allocate<Owner: Team, S: Size>(extent: T::Extent) -> Self {
        let collective = Collective::of::<T>(Owner::LEVEL, Operation::Allocate);
        Self::at(arch::allocate::<Owner, S>(&collective), extent)
    }

    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    fn at((address, lease): (SharedAddress, Lease), extent: T::Extent) -> Self {
        arch::on_cpu! {
            let sides = View::<_, T> { address, extent }.sides();
            let address = address.watched::<T::Elem>(sides, true, Some((&lease, arch::site())));
        }
        Self(SharedBox { view: View { address, extent }, lease, owner: PhantomData })
    }

    #[inline]
    pub(crate) fn view(&self) -> View<SharedAddress, T> {
        self.0.view
    }

    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    pub(crate) fn init<Owner: Team>(
        self,
        element: impl FnMut(T::At<Owner::Index>) -> T::Elem,
    ) -> SharedBox<T, O> {
        // SAFETY: the memory is new, and the whole team is here.
        unsafe { self.view().fill::<Owner>(element) };
        self.0
    }

    /// A pointer to the first element, which is valid while `self` lives.
    #[inline]
    pub fn as_raw(&self) -> RawShared<T::Elem> {
        arch::raw_access(self.view().address.bits());
        RawShared::new(self.view().address)
    }

    /// Makes this an ordinary box.
    ///
    /// # Safety
    ///
    /// The team must have written every element by the time that the box is first opened, and
    /// must use its raw pointers no more.
    #[inline]
    pub unsafe fn assume_init(self) -> SharedBox<T, O> {
        self.0
    }
}

/// A kernel parameter: room in shared memory for as many `T` as the launch asks with `SharedLen`.
///
/// A kernel may take several. Their offsets and the total bytes are worked out at the launch.
pub struct DynShared<T> {
    pub(crate) room: Room,
    pub(crate) element: Local<*mut T>,
}

/// Where the host placed a [`DynShared`], counting from the end of the static shared memory.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Room {
    pub offset: u32,
    pub len: u32,
}

impl<T: DeviceCopy> DynShared<T> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.room.len as usize
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills the room as [`Block::shared`] does. Every thread of the block must call this.
    #[inline]
    #[track_caller]
    pub fn init(self, element: impl FnMut(usize) -> T) -> SharedBox<[T]> {
        // Dealing elements needs only the kind of team, not its size.
        self.uninit().init::<Block<0>>(element)
    }

    /// Takes the room as it is, for use through raw pointers. Every thread of the block must call this.
    #[inline]
    #[track_caller]
    pub fn uninit(self) -> UninitShared<[T]> {
        let Room { offset, len } = self.room;
        let operands = [offset.into(), len.into(), 0, 0, 0, 0];
        let collective = Collective { operands, ..Collective::of::<Self>(Level::Block, Operation::Allocate) };
        UninitShared::at(arch::dynamic::<T>(&collective, offset, self.len()), self.len())
    }
}
