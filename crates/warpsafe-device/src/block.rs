//! A block: its position, and its shared memory.

use crate::arch::{self, Level, fail};
use crate::shared_box::ForEachWarp;
use crate::team::count;
use crate::{DeviceCopy, Fixed, Grid, Local, SharedBox, Team, UninitShared, Warp};
use core::marker::PhantomData;
use warpsafe_abi::WARP_THREADS;

/// A block of `N` threads: the first parameter of every kernel. `N` is a multiple of 32, up to 1024.
#[derive(Clone, Copy)]
pub struct Block<const N: usize>(Local);

impl<const N: usize> Block<N> {
    pub(crate) const CURRENT: Self = Self(PhantomData);

    /// All the threads of the launch.
    #[inline]
    pub fn grid(self) -> Grid {
        Grid::CURRENT
    }

    /// The calling thread's warp.
    #[inline]
    pub fn warp(self) -> Warp {
        Warp::CURRENT
    }

    /// This block's position in the grid.
    #[inline]
    pub fn index(self) -> usize {
        arch::block()
    }

    /// This block's `(row, column)`, with the grid laid out in rows of `cols` blocks.
    #[inline]
    #[track_caller]
    pub fn index_2d(self, cols: usize) -> (usize, usize) {
        unflatten(self.index(), cols)
    }

    /// This block's `(layer, row, column)`, with the grid laid out in layers of `rows` x `cols`.
    #[inline]
    #[track_caller]
    pub fn index_3d(self, rows: usize, cols: usize) -> (usize, usize, usize) {
        let (line, col) = self.index_2d(cols);
        let (layer, row) = unflatten(line, rows);
        (layer, row, col)
    }

    /// The calling thread's `(row, column)`, with the block laid out as `ROWS` x `COLS`. The column
    /// changes fastest, as `threadIdx.x` does.
    #[inline]
    pub fn thread_2d<const ROWS: usize, const COLS: usize>(self) -> (usize, usize) {
        let (_, row, col) = self.thread_3d::<1, ROWS, COLS>();
        (row, col)
    }

    /// The calling thread's `(layer, row, column)`, with the block laid out as
    /// `LAYERS` x `ROWS` x `COLS`.
    #[inline]
    pub fn thread_3d<const LAYERS: usize, const ROWS: usize, const COLS: usize>(
        self,
    ) -> (usize, usize, usize) {
        const { assert!(LAYERS * ROWS * COLS == N, "the sides must multiply to the block's thread count") };
        let (line, col) = unflatten(self.thread(), COLS);
        (line / ROWS, line % ROWS, col)
    }

    /// Allocates shared memory: an array or a [`Tile`](crate::Tile). Thread `t` computes elements
    /// `t`, `t + N`, ... in row-major order. Every thread of the block must call this.
    ///
    /// Where the memory is being reused, as in a loop, this begins with a barrier.
    ///
    /// A function that allocates or opens a block's box is inlined even under `#[inline(never)]`,
    /// because each call needs its own memory and its own choice of barriers.
    #[inline]
    #[track_caller]
    pub fn shared<T: Fixed>(self, element: impl FnMut(T::At<usize>) -> T::Elem) -> SharedBox<T> {
        self.shared_uninit().init::<Self>(element)
    }

    /// Allocates one element for each warp, holding the `value` of its last lane.
    #[inline]
    #[track_caller]
    pub fn shared_per_warp<T: DeviceCopy>(self, value: T) -> SharedBox<[T]> {
        let warps = count::<Warp, Self>();
        let memory = UninitShared::<[T]>::allocate::<Self, ForEachWarp<T, N>>(warps);
        if self.warp().thread() == WARP_THREADS - 1 {
            arch::note!(memory.view(), memory.view().element(self.warp().index()), Write);
            // SAFETY: each warp has one element, and one lane writes it.
            unsafe { memory.view().element(self.warp().index()).write(value) };
        }
        // SAFETY: every warp passes here before the box can be opened.
        unsafe { memory.assume_init() }
    }

    /// Allocates shared memory and leaves it uninitialised, for use through raw pointers.
    #[inline]
    #[track_caller]
    pub fn shared_uninit<T: Fixed>(self) -> UninitShared<T> {
        UninitShared::allocate::<Self, T>(T::EXTENT)
    }

    /// Returns `value` in a form that may steer a barrier, for when the build cannot prove that
    /// it is the same in all threads. It costs a barrier, and fails the launch if they differ.
    #[inline]
    #[track_caller]
    pub fn uniform<T: DeviceCopy + PartialEq>(self, value: T) -> T {
        let values = self.shared_per_warp(value);
        let agreed = self.sync(&values)[count::<Warp, Self>() - 1];
        if value != agreed {
            fail!(Level::Thread, "the value passed to `uniform` differs between the threads of the block");
        }
        agreed
    }
}

#[inline]
#[track_caller]
fn unflatten(position: usize, width: usize) -> (usize, usize) {
    if width == 0 {
        fail!(Level::Thread, "positions cannot be laid out along a side of length 0");
    }
    (position / width, position % width)
}
