//! Storing tiles with the copy engine.

use super::map::Map;
use super::swizzled::PERIOD_BYTES;
use super::{Accumulator, Factor, Held, Mappable, Order, Rows, TensorMapMut};
use crate::arch::tensor::{commit_stores, fence_proxy, needs, store_box, wait_for_stores};
use crate::arch::{self, Address, Collective, Level, Operation, SharedAddress, Size, fail};
use crate::division::member;
use crate::sealed::Sealed;
use crate::team::rank;
use crate::view::View;
use crate::{Block, Grid, Local, Team, Thread, UninitShared, Unit, Warpgroup};
use core::marker::PhantomData;
use warpsafe_abi::Feature;

impl<'a, S: Mappable> TensorMapMut<'a, S> {
    /// Deals tiles of `R` x `C`, which are multiples of the sides of `S`, to the blocks in turn. It is right for a launch
    /// of any size. The whole grid must call this.
    ///
    /// The tiles go down a `band` of so many, and then across, so that the blocks which run together share their inputs. If
    /// `unit` is a cluster, its blocks get tiles one above the other.
    ///
    /// It allocates shared memory for `R` rows of an `S`.
    #[inline]
    #[track_caller]
    pub fn deal<const R: usize, const C: usize>(self, unit: impl Unit, band: usize) -> Tiles<'a, S, R, C> {
        const {
            assert!(
                R > 0 && C > 0 && R.is_multiple_of(S::ROWS) && C.is_multiple_of(S::COLS),
                "a tile is made of whole ones of the map's shape"
            )
        };
        let order = self.order(unit, band);
        let memory = UninitShared::allocate::<Block<0>, Tiles<S, R, C>>(Tiles::<S, R, C>::BYTES);
        Tiles { map: self, order, memory }
    }

    #[inline]
    #[track_caller]
    fn order<const R: usize, const C: usize, O: Unit>(&self, _: O, band: usize) -> Order<R, C> {
        self.0.view.agree::<O, Grid>(Operation::Deal, band, R << 32 | C);
        Order::new::<O>(self.0.view.extent, band)
    }
}

/// The tiles of `R` x `C` that one block must store.
pub struct Tiles<'a, S: Mappable, const R: usize, const C: usize> {
    map: TensorMapMut<'a, S>,
    order: Order<R, C>,
    memory: UninitShared<[u8]>,
}

impl<S: Mappable, const R: usize, const C: usize> Size for Tiles<'_, S, R, C> {
    const BYTES: usize = R / S::ROWS * Self::STRIP_BYTES;
    const ALIGN: usize = PERIOD_BYTES;
}

/// A team that can store a strip of each tile.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot store tiles",
    note = "a `Block` or a `Warpgroup` can"
)]
pub trait Sender: Team<Index = usize> + Sealed {}

impl<const N: usize> Sender for Block<N> {}
impl Sender for Warpgroup {}

impl<S: Mappable, const R: usize, const C: usize> Tiles<'_, S, R, C> {
    const STRIP_BYTES: usize = <S as Size>::BYTES.next_multiple_of(PERIOD_BYTES);

    /// Where they are, for loading what each needs.
    #[inline]
    pub fn order(&self) -> Order<R, C> {
        self.order
    }

    /// Cuts each tile into strips with the rows of an `S`, and deals strip `k` to member `k` of the block. For each tile in
    /// order, it calls `work` with the strip's corner and its [`Outbox`]. The whole of `member` must call this.
    ///
    /// A member past the last strip does nothing, and too few members fail the launch. A pipeline's producer does not
    /// get here, so the consumers must be enough.
    #[inline]
    #[track_caller]
    pub fn store<M: Sender>(self, _member: M, mut work: impl FnMut((usize, usize), Outbox<'_, S, M>)) {
        const {
            assert!(
                R == S::ROWS || matches!(M::LEVEL, Level::Group),
                "a block stores tiles with just the rows of the map's shape"
            )
        };
        needs(Feature::TensorCopy);
        self.memory.view().agree::<M, M>(Operation::Store, 0, 0);
        let strip = member::<M, Block<0>>(R / S::ROWS);
        if strip >= R / S::ROWS {
            return;
        }
        let (address, mut turn) = (self.memory.view().address.offset(strip * Self::STRIP_BYTES), 0);
        while turn < self.order.len() {
            crate::unroll::<1>();
            let (top, left) = self.order.corner(turn);
            let corner = (top + strip * S::ROWS, left);
            work(corner, Outbox { map: self.map.0, address, corner, left: C / S::COLS, borrow: PhantomData });
            turn += 1;
        }
        if rank::<Thread, M>() == 0 {
            // SAFETY: it only waits.
            unsafe { wait_for_stores() };
        }
        // The memory must not be reused before this.
        arch::raw_access(address.bits());
    }
}

/// A strip of a matrix that team `O` owns, and sends one `S` at a time, from left to right.
///
/// Each passes through shared memory, a proxy fence and a barrier, and is then stored in the background. Elements past the
/// edge of the matrix are left out.
pub struct Outbox<'a, S: Mappable, O> {
    map: Map<S>,
    address: SharedAddress,
    corner: (usize, usize),
    /// How many it has yet to send.
    left: usize,
    borrow: Local<(&'a mut S, O)>,
}

impl<S: Mappable, O: Sender> Outbox<'_, S, O> {
    /// Sends the next `S`, with the elements `value((row, column))`. The whole team must call this.
    #[inline]
    #[track_caller]
    pub fn send_with(&mut self, value: impl FnMut(S::At<usize>) -> S::Elem) {
        let view = self.open();
        // SAFETY: the team has the memory to itself, and fills all of it.
        unsafe {
            view.fill::<O>(value);
            self.close();
        }
    }

    /// Sends the next `S`, with the elements of `sums`, rounded. The whole team must call this.
    #[inline]
    #[track_caller]
    pub fn send<const R: usize, const C: usize>(&mut self, sums: &Accumulator<R, C, O>)
    where
        S: Mappable<Elem: Factor> + HasSides<R, C>,
        Rows<R>: Held<O>,
    {
        let view = self.open();
        // SAFETY: the team has the memory to itself, and fills all of it.
        unsafe {
            sums.write(view);
            self.close();
        }
    }

    #[inline]
    #[track_caller]
    fn open(&mut self) -> View<SharedAddress, S> {
        let operands = [self.address.bits(), 0, 0, 0, self.left as u64, 0];
        arch::divide(&Collective { operands, ..Collective::of::<S>(O::LEVEL, Operation::Send) }, false);
        if self.left == 0 {
            fail!(O::LEVEL, "all of this strip has been sent already");
        }
        // SAFETY: the whole team is here.
        unsafe {
            if rank::<Thread, O>() == 0 {
                wait_for_stores();
            }
            arch::barrier(O::LEVEL);
        }
        View { address: self.address, extent: S::EXTENT }
    }

    #[inline]
    #[track_caller]
    unsafe fn close(&mut self) {
        fence_proxy();
        // SAFETY: the whole team is here, has filled the memory, and owns this part of the matrix.
        unsafe {
            arch::barrier(O::LEVEL);
            if rank::<Thread, O>() == 0 {
                let mut index = 0;
                while index < S::BOXES {
                    let ((row, col), offset) = S::box_at(index);
                    let corner = (self.corner.0 + row, self.corner.1 + col);
                    if self.map.view.extent.contains(corner.0, corner.1) {
                        store_box(self.map, corner, self.address.offset(offset));
                    }
                    index += 1;
                }
                commit_stores();
            }
        }
        (self.corner.1, self.left) = (self.corner.1 + S::COLS, self.left - 1);
    }
}

/// A shape of `R` rows and `C` columns.
#[diagnostic::on_unimplemented(
    message = "an accumulator of {R} x {C} does not fill a `{Self}`",
    note = "`sums.columns(..)` cuts an accumulator into narrower ones"
)]
pub trait HasSides<const R: usize, const C: usize> {}

impl<T, const R: usize, const C: usize> HasSides<R, C> for super::Swizzled<T, R, C> {}
impl<T, const R: usize, const C: usize> HasSides<R, C> for crate::Tile<T, R, C> {}
