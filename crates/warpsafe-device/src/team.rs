//! Threads that act together.

use crate::arch::{self, Level};
use crate::sealed::Sealed;
use crate::{Block, Boxes, GridIndex, Local, Warp};
use core::marker::PhantomData;
use warpsafe_abi::{GROUP_THREADS, WARP_THREADS};

/// Threads that act together: the [`Grid`], a [`Cluster`](crate::Cluster), a [`Block`], a
/// [`Warpgroup`](crate::Warpgroup), a [`Warp`] or one [`Thread`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a team",
    note = "the teams are `Grid`, `Cluster<C, N>`, `Block<N>`, `Warpgroup`, `Warp` and `Thread`, and there can be no others"
)]
pub trait Team: Copy + Sealed + 'static {
    /// A position in this team: [`GridIndex`] for the grid, `usize` for the others.
    type Index: Copy;

    #[doc(hidden)]
    const LEVEL: Level;

    /// The threads in a block, if this type says, and otherwise 0.
    #[doc(hidden)]
    const BLOCK_THREADS: usize = 0;

    #[doc(hidden)]
    fn index_of(position: usize) -> Self::Index;

    /// The calling thread's position in this team.
    #[inline]
    fn thread(self) -> Self::Index {
        Self::index_of(rank::<Thread, Self>())
    }

    /// How many threads this team has.
    #[inline]
    fn threads(self) -> usize {
        count::<Thread, Self>()
    }

    /// Waits for the whole team, then opens `&b` for reading, `&mut b` for writing, or a tuple of
    /// such boxes. Every thread of the team must pass the same boxes.
    ///
    /// A block's barrier costs nothing where it orders nothing: it is removed if, since the last
    /// one, no access conflicts with the new views and no atomic or raw access was made.
    ///
    /// The grid's barrier needs all blocks to run at once; a larger launch is an error.
    #[inline]
    #[track_caller]
    fn sync<B: Boxes<Self>>(self, boxes: B) -> B::Views {
        // SAFETY: the views are returned only after the barrier.
        let views = unsafe { boxes.open() };
        arch::finish_opening(Self::LEVEL);
        views
    }

    /// A bare barrier, as `__syncthreads`: it opens nothing, is never removed, and the build does
    /// not check it. For use with raw pointers.
    ///
    /// # Safety
    ///
    /// Every thread of the team must reach this call, equally often.
    #[inline]
    #[track_caller]
    unsafe fn barrier(self) {
        // SAFETY: passed on to the caller.
        unsafe { arch::barrier(Self::LEVEL) }
    }
}

/// What a launch is made of, and so what a kernel takes first: a [`Block`] or a [`Cluster`](crate::Cluster).
pub trait Unit: Team {
    #[doc(hidden)]
    const BLOCKS: usize;

    /// # Safety
    ///
    /// The running kernel must have been launched with this unit.
    #[doc(hidden)]
    unsafe fn current() -> Self;
}

impl<const N: usize> Unit for Block<N> {
    const BLOCKS: usize = 1;

    #[inline(always)]
    unsafe fn current() -> Self {
        Self::CURRENT
    }
}

/// Every thread of the launch.
#[derive(Clone, Copy)]
pub struct Grid(Local);

impl Grid {
    pub(crate) const CURRENT: Self = Self(PhantomData);

    /// How many blocks were launched.
    #[inline]
    pub fn blocks(self) -> usize {
        arch::blocks()
    }
}

/// The calling thread alone.
#[derive(Clone, Copy)]
pub struct Thread;

macro_rules! teams {
    ($([$($generics:tt)*] $team:ty: $level:ident $(($threads:ident))?, $Index:ty = $index_of:expr;)*) => {$(
        impl<$($generics)*> Sealed for $team {}

        impl<$($generics)*> Team for $team {
            type Index = $Index;
            const LEVEL: Level = Level::$level;
            $(const BLOCK_THREADS: usize = $threads;)?

            #[inline]
            fn index_of(position: usize) -> $Index {
                $index_of(position)
            }
        }
    )*};
}
teams! {
    [] Grid: Grid, GridIndex = GridIndex;
    [const N: usize] Block<N>: Block(N), usize = usize::from;
    [] Warp: Warp, usize = usize::from;
    [] Thread: Thread, usize = usize::from;
}
#[cfg(not(target_arch = "nvptx64"))]
teams! {
    [const C: usize, const N: usize] crate::Cluster<C, N>: Cluster(N), usize = usize::from;
    [] crate::Warpgroup: Group, usize = usize::from;
}

/// `Self` is a smaller team inside `O`, so it can be dealt a piece of `O`'s memory.
#[diagnostic::on_unimplemented(
    message = "memory owned by a `{O}` cannot be dealt to each `{Self}`",
    label = "not a smaller team than the owner",
    note = "memory is divided downwards: from the grid to blocks, to warps, to threads"
)]
pub trait Within<O>: Team {}

#[diagnostic::do_not_recommend]
impl<const N: usize> Within<Grid> for Block<N> {}
#[diagnostic::do_not_recommend]
impl<const N: usize> Within<Block<N>> for Warp {}
#[diagnostic::do_not_recommend]
impl Within<Grid> for Warp {}
#[diagnostic::do_not_recommend]
impl<O: Team> Within<O> for Thread {}

/// The position of the caller's team `M` among those of its `O`.
#[inline]
pub(crate) fn rank<M: Team, O: Team>() -> usize {
    let in_block = match M::LEVEL {
        Level::Thread if matches!(O::LEVEL, Level::Thread) => return 0,
        Level::Thread => arch::thread(),
        Level::Warp => arch::warp(),
        Level::Group => arch::group(),
        Level::Cluster => return arch::cluster(),
        Level::Block | Level::Grid => 0,
    };
    match O::LEVEL {
        Level::Grid => arch::block().wrapping_mul(per_block::<M, O>()).wrapping_add(in_block),
        Level::Cluster => {
            (arch::block() % arch::cluster_blocks()).wrapping_mul(per_block::<M, O>()).wrapping_add(in_block)
        }
        Level::Block => in_block,
        Level::Group => in_block % count::<M, O>(),
        Level::Warp | Level::Thread => in_block % WARP_THREADS,
    }
}

/// How many teams `M` make up one `O`.
#[inline]
pub(crate) fn count<M: Team, O: Team>() -> usize {
    match O::LEVEL {
        Level::Grid if const { matches!(M::LEVEL, Level::Cluster) } => {
            arch::blocks() / arch::cluster_blocks()
        }
        Level::Grid => arch::blocks().wrapping_mul(per_block::<M, O>()),
        Level::Cluster => arch::cluster_blocks().wrapping_mul(per_block::<M, O>()),
        Level::Block => per_block::<M, O>(),
        Level::Group if const { matches!(M::LEVEL, Level::Warp) } => GROUP_THREADS / WARP_THREADS,
        Level::Group => GROUP_THREADS,
        Level::Warp => WARP_THREADS,
        Level::Thread => 1,
    }
}

#[inline]
fn per_block<M: Team, O: Team>() -> usize {
    // Another back end cannot make a constant of the running block's size. On the CPU it may differ from the type's.
    let is_known = cfg!(target_arch = "nvptx64") && O::BLOCK_THREADS != 0;
    let threads = if is_known { O::BLOCK_THREADS } else { arch::block_threads() };
    match M::LEVEL {
        Level::Thread => threads,
        Level::Warp => threads / WARP_THREADS,
        Level::Group => threads.div_ceil(GROUP_THREADS),
        Level::Block | Level::Cluster | Level::Grid => 1,
    }
}
