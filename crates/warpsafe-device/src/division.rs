//! How a team deals out the memory that it owns.
//!
//! Every division first has the team agree on the view and the sizes. The pieces then follow from
//! each member's position alone, so they cannot overlap.

use crate::arch::{Address, Level, Operation, fail};
use crate::shape::{Rectangle, row_and_column};
use crate::team::{count, rank};
use crate::view::{Turns, View};
use crate::*;

type Corner = (usize, usize);

/// The caller's position among `O`'s members, of which there must be at least `pieces`.
#[inline]
#[track_caller]
pub fn member<M: Team, O: Team>(pieces: usize) -> usize {
    let members = count::<M, O>();
    if pieces > members {
        macro_rules! too_few {
            ($($levels:pat => $message:literal,)*) => {
                match (O::LEVEL, M::LEVEL) {
                    $($levels => fail!(O::LEVEL, $message, pieces, members),)*
                }
            };
        }
        too_few! {
            (Level::Grid, Level::Block) => "the grid is too small for its output: it needs {} blocks, but has {}",
            (Level::Grid, Level::Cluster) => "the grid is too small for its output: it needs {} clusters, but has {}",
            (_, Level::Block) => "the cluster is too small for this division: it needs {} blocks, but has {}",
            (_, Level::Group) => "the team is too small for this division: it needs {} warpgroups, but has {}",
            (Level::Grid, Level::Warp) => "the grid is too small for its output: it needs {} warps, but has {}",
            (Level::Grid, _) => "the grid is too small for its output: it needs {} threads, but has {}",
            (_, Level::Warp) => "the block is too small for this division: it needs {} warps, but has {}",
            _ => "the team is too small for this division: it needs {} threads, but has {}",
        }
    }
    rank::<M, O>()
}

/// How many pieces of size `piece` cover `total`.
#[inline]
#[track_caller]
fn pieces<O: Team>(total: usize, piece: usize) -> usize {
    if piece == 0 {
        fail!(O::LEVEL, "memory cannot be divided into pieces of size 0");
    }
    total.div_ceil(piece)
}

/// Where piece number `index` starts, and how much of it lies within `total`.
#[inline]
fn clip(total: usize, piece: usize, index: usize) -> (usize, usize) {
    let start = index.saturating_mul(piece);
    (start, total.saturating_sub(start).min(piece))
}

impl<A: Address, T: Shape + ?Sized> View<A, T> {
    #[inline]
    #[track_caller]
    fn mine<O: Team>(self) -> (T::At<O::Index>, usize) {
        self.agree::<Thread, O>(Operation::Mine, 0, 0);
        let (slots, threads, turn) = (T::slots(self.extent), count::<Thread, O>(), rank::<Thread, O>());
        if slots != threads {
            fail!(
                O::LEVEL,
                "`mine` needs one element for each of {} threads, but there are {}",
                threads,
                slots
            );
        }
        if !T::slot(self.extent, slots.wrapping_sub(1), ()).exists {
            fail!(O::LEVEL, "`mine` needs a whole tile, but this one is cut by the edge of its matrix");
        }
        let slot = T::slot(self.extent, turn, O::index_of(turn));
        (slot.at, slot.offset)
    }
}

impl<A: Address, T: Line + ?Sized> View<A, T> {
    #[inline]
    #[track_caller]
    fn chunk<M: Team, O: Team>(self, len: usize) -> (usize, View<A, [T::Elem]>) {
        self.agree::<M, O>(Operation::Chunk, len, 0);
        let (start, len) = clip(self.len(), len, member::<M, O>(pieces::<O>(self.len(), len)));
        (start, self.part(start.min(self.len()), len))
    }

    /// The element of the caller's `M`, if there is one and the caller is `M`'s first thread.
    #[inline]
    #[track_caller]
    pub(crate) fn one_each<M: Team, O: Team>(self, operation: Operation) -> Option<*mut T::Elem> {
        self.agree::<M, O>(operation, 0, 0);
        let index = member::<M, O>(self.len());
        ((index < self.len()) & (rank::<Thread, M>() == 0)).then(|| self.element(index))
    }

    /// The offset of the first element of each of the caller's groups.
    #[inline]
    #[track_caller]
    fn groups<O: Team>(self, size: usize, stride: usize) -> impl Iterator<Item = usize> + use<A, T, O> {
        self.agree::<Thread, O>(Operation::Groups, size, stride);
        let (len, span) = (self.len(), stride.saturating_mul(size));
        // Strides are nearly always powers of two, which need no division.
        let remainder =
            |n: usize, by: usize| if by.is_power_of_two() { n & by.wrapping_sub(1) } else { n % by };
        if span == 0 || remainder(len, span) != 0 {
            fail!(O::LEVEL, "{} elements do not form whole groups of {} with stride {}", len, size, stride);
        }
        Turns::of::<O>(len / size).map(move |group| {
            let within = remainder(group, stride);
            group.wrapping_sub(within).wrapping_mul(size).wrapping_add(within)
        })
    }
}

impl<A: Address, T: Plane + ?Sized> View<A, T> {
    #[inline]
    #[track_caller]
    fn tile<const R: usize, const C: usize, M: Team, O: Team>(
        self,
    ) -> (Corner, View<A, Tile<T::Elem, R, C>>) {
        const {
            assert!(R != 0 && C != 0 && R | C <= Rectangle::MAX_SIDE, "a tile's sides are from 1 to 2^31 - 1")
        };
        self.agree::<M, O>(Operation::Tile, R, C);
        let (frame_rows, frame_cols) = T::frame(self.extent);
        let (down, across) = (Side::<R>::pieces(frame_rows), Side::<C>::pieces(frame_cols));
        let (row, col) = row_and_column(member::<M, O>(down.wrapping_mul(across)), across);
        let (top, rows) = Side::<R>::piece(self.extent.rows(), row.min(down));
        let (left, cols) = Side::<C>::piece(self.extent.cols(), col);
        ((top, left), self.part(self.extent.offset(top, left), self.extent.cut(rows, cols)))
    }
}

/// One side of a tile. No side exceeds [`Rectangle::MAX_SIDE`], so the sum of two fits in 32 bits.
struct Side<const LEN: usize>;

impl<const LEN: usize> Side<LEN> {
    #[inline]
    fn pieces(total: usize) -> usize {
        ((total as u32).wrapping_add(LEN as u32 - 1) / LEN as u32) as usize
    }

    /// As [`clip`], for an `index` of at most [`pieces`](Self::pieces).
    #[inline]
    fn piece(total: usize, index: usize) -> (usize, usize) {
        let start = (index as u32).wrapping_mul(LEN as u32);
        // SAFETY: the last piece starts less than `LEN` past the end. This keeps positions in 32 bits.
        unsafe { core::hint::assert_unchecked(start as usize <= Rectangle::MAX_SIDE + LEN) };
        (start as usize, (total as u32).saturating_sub(start).min(LEN as u32) as usize)
    }
}

macro_rules! divisions {
    ($($Read:ident, $Mut:ident;)*) => {$(
        impl<'a, T: Shape<Elem: DeviceCopy> + ?Sized, O: Team> $Mut<'a, T, O> {
            /// Deals elements `t`, `t + n`, ... to thread `t` of the `n` in the team, with their
            /// positions. For the grid this is a grid-stride loop, right for any launch size.
            #[inline]
            #[track_caller]
            pub fn each(self) -> impl Iterator<Item = (T::At<O::Index>, $Mut<'a, T::Elem>)> {
                let view = self.view;
                view.agree::<Thread, O>(Operation::Each, 0, 0);
                // SAFETY: no element is in two shares, or twice in one.
                view.share::<O>().map(move |(at, offset)| (at, unsafe { $Mut::new(view.part(offset, ())) }))
            }

            /// Sets every element to `value(position)`, dealt as by [`each`](Self::each).
            #[inline(always)]
            #[track_caller]
            pub fn fill(self, value: impl FnMut(T::At<O::Index>) -> T::Elem) {
                self.view.agree::<Thread, O>(Operation::Fill, 0, 0);
                // SAFETY: the team owns the memory, and has agreed on this division.
                unsafe { self.view.fill::<O>(value) }
            }

            /// Deals element `t` to thread `t`. There must be exactly one for each thread.
            #[inline]
            #[track_caller]
            pub fn mine(self) -> (T::At<O::Index>, $Mut<'a, T::Elem>) {
                let (at, offset) = self.view.mine::<O>();
                // SAFETY: each thread has a different element.
                (at, unsafe { $Mut::new(self.view.part(offset, ())) })
            }

            /// Gives up writing, so that every thread of the team may read.
            #[inline]
            #[track_caller]
            pub fn read(self) -> $Read<'a, T> {
                self.view.agree::<Thread, O>(Operation::Read, 0, 0);
                // SAFETY: the whole team has given up its pointer unused.
                unsafe { $Read::new(self.view) }
            }

            /// Makes this a box, which the team's [`sync`](Team::sync) can open more than once.
            #[inline]
            #[track_caller]
            pub fn boxed(self) -> Boxed<Self> {
                self.view.agree::<Thread, O>(Operation::Boxed, 0, 0);
                Boxed(self)
            }
        }

        impl<'a, T: Line<Elem: DeviceCopy> + ?Sized, O: Team> $Mut<'a, T, O> {
            /// Deals `len` elements to each `member` in order, and says where they start. Chunks
            /// are cut short at the end. Too few members fails the launch.
            #[inline]
            #[track_caller]
            pub fn chunk<M: Within<O>>(self, _member: M, len: usize) -> (O::Index, $Mut<'a, [T::Elem], M>) {
                let (start, view) = self.view.chunk::<M, O>(len);
                // SAFETY: each member has a different chunk.
                (O::index_of(start), unsafe { $Mut::new(view) })
            }

            /// Sets element `k` to the `value` of the first thread of member `k`. Too few members
            /// fails the launch.
            #[inline]
            #[track_caller]
            pub fn set<M: Within<O>>(self, _member: M, value: T::Elem) {
                if let Some(element) = self.view.one_each::<M, O>(Operation::Set) {
                    crate::arch::note!(self.view, element, Write);
                    // SAFETY: one thread has each element.
                    unsafe { element.write(value) }
                }
            }

            /// Deals the butterflies `[i, i + stride, ...]` of `R` elements as [`each`](Self::each)
            /// deals elements, with their `i`. The length must be a multiple of `R * stride`.
            #[inline]
            #[track_caller]
            pub fn groups<const R: usize>(
                self,
                stride: usize,
            ) -> impl Iterator<Item = (O::Index, [$Mut<'a, T::Elem>; R])> {
                let view = self.view;
                view.groups::<O>(R, stride).map(move |first| {
                    let offset = |k: usize| first.wrapping_add(k.wrapping_mul(stride));
                    // SAFETY: each element is in one group, and each group goes to one thread.
                    (O::index_of(first), core::array::from_fn(|k| unsafe { $Mut::new(view.part(offset(k), ())) }))
                })
            }

            /// The elements before `mid` and the rest, to be divided separately.
            #[inline]
            #[track_caller]
            pub fn split_at(self, mid: usize) -> ($Mut<'a, [T::Elem], O>, $Mut<'a, [T::Elem], O>) {
                self.view.agree::<Thread, O>(Operation::Split, mid, 0);
                let (low, high) = (self.view.slice(0..mid, O::LEVEL), self.view.slice(mid..self.len(), O::LEVEL));
                // SAFETY: the parts do not overlap.
                unsafe { ($Mut::new(low), $Mut::new(high)) }
            }

            /// Lets every thread of the team update every element, atomically.
            #[inline]
            #[track_caller]
            pub fn atomic(self) -> $Read<'a, [Atomic<T::Elem>]> {
                self.atomic_among()
            }

            /// As [`atomic`](Self::atomic), with the scope narrowed to the team that owns the memory.
            #[inline]
            #[track_caller]
            pub fn scoped_atomic(self) -> $Read<'a, [Atomic<T::Elem, O>]> {
                self.atomic_among()
            }

            #[inline]
            #[track_caller]
            fn atomic_among<S>(self) -> $Read<'a, [Atomic<T::Elem, S>]> {
                self.view.agree::<Thread, O>(Operation::Atomic, 0, 0);
                let view = self.view.part(0, self.len());
                crate::arch::on_cpu!(let view = View { address: view.address.of_atomics(), ..view };);
                // SAFETY: `Atomic` is transparent, and the whole team now has only atomic access.
                unsafe { $Read::new(view) }
            }

            /// The same bytes as a type that needs no more alignment. They must make up a whole
            /// number of elements.
            #[inline]
            #[track_caller]
            pub fn cast<U: Bits>(self) -> $Mut<'a, [U], O>
            where
                T::Elem: Bits<Align: AtLeast<U::Align>>,
            {
                self.view.agree::<Thread, O>(Operation::Cast, size_of::<U>(), align_of::<U>());
                // SAFETY: any bytes are valid as either type, and the cast checks size and alignment.
                unsafe { $Mut::new(self.view.cast(O::LEVEL)) }
            }

            /// The same bytes as any type if the address and the length allow, and otherwise `self`.
            #[inline]
            #[track_caller]
            pub fn try_cast<U: Bits>(self) -> Result<$Mut<'a, [U], O>, Self>
            where
                T::Elem: Bits,
            {
                self.view.agree::<Thread, O>(Operation::Cast, size_of::<U>(), align_of::<U>());
                // SAFETY: any bytes are valid as either type, and the cast checks size and alignment.
                self.view.try_cast().map(|view| unsafe { $Mut::new(view) }).ok_or(self)
            }
        }

        impl<'a, T: Plane<Elem: DeviceCopy> + ?Sized, O: Team> $Mut<'a, T, O> {
            /// Deals row `k` to member `k`, with its number. Members past the last row get an empty
            /// one. Too few members fails the launch.
            #[inline]
            #[track_caller]
            pub fn row<M: Within<O>>(self, _member: M) -> (usize, $Mut<'a, [T::Elem], M>) {
                self.view.agree::<M, O>(Operation::Row, 0, 0);
                let row = member::<M, O>(T::frame(self.view.extent).0);
                // SAFETY: each member has a different row.
                (row, unsafe { $Mut::new(self.view.row(row)) })
            }

            /// Deals tiles of `R` x `C` to the members in row-major order, with the position of each
            /// one's corner. Tiles are cut short at the edges. Too few members fails the launch.
            #[inline]
            #[track_caller]
            pub fn tile<const R: usize, const C: usize, M: Within<O>>(
                self,
                _member: M,
            ) -> ((usize, usize), $Mut<'a, Tile<T::Elem, R, C>, M>) {
                let (corner, view) = self.view.tile::<R, C, M, O>();
                // SAFETY: each member has a different tile.
                (corner, unsafe { $Mut::new(view) })
            }

            /// The same rows with elements of any type if each row's address and length allow, and
            /// otherwise `self`.
            #[inline]
            #[track_caller]
            pub fn try_cast_rows<U: Bits>(self) -> Result<$Mut<'a, Matrix<U>, O>, Self>
            where
                T::Elem: Bits,
            {
                self.view.agree::<Thread, O>(Operation::Cast, size_of::<U>(), align_of::<U>());
                // SAFETY: any bytes are valid as either type, and the cast checks size and alignment.
                self.view.try_cast_rows().map(|view| unsafe { $Mut::new(view) }).ok_or(self)
            }
        }
    )*};
}
divisions! {
    Global, GlobalMut;
    Shared, SharedMut;
}
