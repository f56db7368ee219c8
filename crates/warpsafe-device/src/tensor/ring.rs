//! The stages of a pipeline in shared memory, and the `mbarrier`s that say when each has landed and when it is free.

use super::Sources;
use super::swizzled::PERIOD_BYTES;
use crate::arch::tensor::{self, Peers};
use crate::arch::{self, Address, Collective, Lease, Level, Operation, SharedAddress, Size, fail};
use crate::{Block, UninitShared};
use core::marker::PhantomData;

const SIGNAL_BYTES: usize = size_of::<u64>();

/// Each stage's signal that it has landed, and then each one's that it is free.
pub struct Signals<S, const STAGES: usize> {
    peers: Peers,
    team: Level,
    /// The warps that free a stage. With none, block barriers do.
    readers: usize,
    _loan: Lease,
    sources: PhantomData<S>,
}

impl<S: Sources, const STAGES: usize> Size for Signals<S, STAGES> {
    const BYTES: usize = 2 * STAGES * SIGNAL_BYTES;
    const ALIGN: usize = SIGNAL_BYTES;
}

#[inline]
#[track_caller]
fn allocate<S: Size>(team: Level) -> (Peers, Lease) {
    let memory = UninitShared::<[u8]>::allocate::<Block<0>, S>(S::BYTES);
    tensor::gather(team, memory.view().address, &memory.0.lease)
}

impl<S: Sources, const STAGES: usize> Signals<S, STAGES> {
    /// The whole team must call this, after it has allocated the tiles.
    #[inline]
    #[track_caller]
    pub fn new(team: Level, readers: usize) -> Self {
        let (peers, _loan) = allocate::<Self>(team);
        let this = Self { peers, team, readers, _loan, sources: PhantomData };
        if S::BULK_BYTES > 0 {
            let mut i = 0;
            while arch::thread() == 0 && i < this.count() {
                // SAFETY: the memory is new, and nothing uses it before the barrier.
                unsafe { tensor::init_signal(this.nth(i).own(), if i < STAGES { 1 } else { readers }) };
                i += 1;
            }
            // The tiles may lie where another box did.
            tensor::fence_proxy();
            // SAFETY: the allocation has the whole team here.
            unsafe {
                arch::barrier(Level::Block);
                if this.has_peers() {
                    tensor::publish_signals();
                }
            }
        }
        this
    }

    #[inline]
    fn has_peers(&self) -> bool {
        matches!(self.team, Level::Cluster) && arch::cluster_blocks() > 1
    }

    #[inline]
    fn count(&self) -> usize {
        if self.readers > 0 { 2 * STAGES } else { STAGES }
    }

    #[inline]
    fn nth(&self, index: usize) -> Peers {
        self.peers.offset(index * SIGNAL_BYTES)
    }

    /// # Safety
    ///
    /// As [`Sources::start`]. The stage must not have been started in this lap.
    #[inline]
    #[track_caller]
    pub unsafe fn start(&self, at: Cursor<STAGES>, sources: S, to: Peers, leads: bool) {
        // SAFETY: passed on to the caller.
        unsafe {
            if S::BULK_BYTES > 0 && leads {
                tensor::expect_bytes(self.nth(at.stage()).own(), S::BULK_BYTES);
            }
            sources.start(to, self.nth(at.stage()), leads);
        }
    }

    /// Waits for the bytes that the copy engine brings. The caller must not be a whole lap behind.
    #[inline]
    #[track_caller]
    pub fn wait_for_landing(&self, at: Cursor<STAGES>) {
        if S::BULK_BYTES > 0 {
            // SAFETY: the signal is initialised.
            unsafe { tensor::wait(self.nth(at.stage()).own(), at.laps.wrapping_add(1), S::BULK_BYTES) }
        }
    }

    /// Waits for the readers of the lap before.
    #[inline]
    #[track_caller]
    pub fn wait_until_free(&self, at: Cursor<STAGES>) {
        // SAFETY: the signal is initialised.
        unsafe { tensor::wait(self.nth(STAGES + at.stage()).own(), at.laps, self.readers) }
    }

    /// Waits until other blocks have freed every step before `end`, after which they touch this block's memory no more.
    #[inline]
    #[track_caller]
    pub fn wait_for_peers(&self, mut end: Cursor<STAGES>) {
        let mut i = 0;
        while self.has_peers() && i < STAGES {
            self.wait_until_free(end.advance());
            i += 1;
        }
    }

    /// # Safety
    ///
    /// A whole warp of readers must call this, once in each lap, when it is done with the stage.
    #[inline]
    #[track_caller]
    pub unsafe fn free(&self, at: Cursor<STAGES>) {
        let (signal, lane) = (self.nth(STAGES + at.stage()), super::registers::lane());
        // SAFETY: passed on to the caller.
        unsafe {
            arch::barrier(Level::Warp);
            if self.has_peers() {
                if lane < arch::cluster_blocks() {
                    tensor::arrive_at(signal, lane);
                }
            } else if lane == 0 {
                tensor::arrive(signal.own());
            }
        }
    }

    /// Lets go of the signals and of the `tiles`, whose memory can then be reused.
    ///
    /// # Safety
    ///
    /// The whole team must call this, once some thread of each block has waited for each copy and for its peers.
    #[inline]
    #[track_caller]
    pub unsafe fn close(&self, tiles: SharedAddress) {
        // SAFETY: passed on to the caller.
        unsafe {
            if S::BULK_BYTES > 0 {
                arch::barrier(Level::Block);
            }
            let mut i = 0;
            while S::BULK_BYTES > 0 && arch::thread() == 0 && i < self.count() {
                tensor::end_signal(self.nth(i).own());
                i += 1;
            }
        }
        arch::raw_access(tiles.bits());
    }
}

/// A step of a pipeline.
#[derive(Clone, Copy, Default)]
pub struct Cursor<const STAGES: usize> {
    pub step: usize,
    stage: u32,
    laps: u32,
}

impl<const STAGES: usize> Cursor<STAGES> {
    #[inline]
    fn stage(self) -> usize {
        self.stage as usize
    }

    /// Moves on, and returns where it was.
    #[inline]
    pub fn advance(&mut self) -> Self {
        let (old, wraps) = (*self, self.stage() == STAGES - 1);
        self.step += 1;
        (self.stage, self.laps) =
            if wraps { (0, old.laps.wrapping_add(1)) } else { (old.stage + 1, old.laps) };
        old
    }
}

pub struct Ring<S, const STAGES: usize> {
    pub signals: Signals<S, STAGES>,
    pub steps: usize,
    tiles: Peers,
    _loan: Lease,
}

impl<S: Sources, const STAGES: usize> Size for Ring<S, STAGES> {
    const BYTES: usize = STAGES.saturating_mul(S::ROOM);
    const ALIGN: usize = PERIOD_BYTES;
}

impl<S: Sources, const STAGES: usize> Ring<S, STAGES> {
    #[inline]
    #[track_caller]
    pub fn new(team: Level, steps: usize, readers: usize) -> Self {
        let operands = [0, 0, 0, 0, steps as u64, 0];
        arch::divide(
            &Collective { operands, ..Collective::of::<(S::Shapes, [(); STAGES])>(team, Operation::Copy) },
            false,
        );
        let (tiles, _loan) = allocate::<Self>(team);
        Self { signals: Signals::new(team, readers), steps, tiles, _loan }
    }

    #[inline]
    pub fn stage(&self, at: Cursor<STAGES>) -> Peers {
        self.tiles.offset(at.stage() * S::ROOM)
    }

    /// Makes sure that all of `team` is at this step of this ring.
    #[inline]
    #[track_caller]
    pub fn agree(&self, team: Level, at: Cursor<STAGES>) {
        let operands = [self.tiles.own().bits(), 0, 0, 0, at.step as u64, 0];
        arch::divide(&Collective { operands, ..Collective::of::<()>(team, Operation::Stage) }, false);
    }

    /// The step that `team` reads next, which must exist.
    #[inline]
    #[track_caller]
    pub fn take(&self, team: Level, cursor: &mut Cursor<STAGES>) -> Cursor<STAGES> {
        self.agree(team, *cursor);
        if cursor.step >= self.steps {
            fail!(team, "the pipeline's steps end at {}, so this one would never land", self.steps);
        }
        cursor.advance()
    }

    /// # Safety
    ///
    /// As [`Signals::close`].
    #[inline]
    #[track_caller]
    pub unsafe fn close(&self) {
        // SAFETY: passed on to the caller.
        unsafe { self.signals.close(self.tiles.own()) }
    }
}
