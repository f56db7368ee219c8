//! Pipelines, and the way to run one in which all threads both copy and compute.

use super::ring::{Cursor, Ring};
use super::{ForBlock, Sources};
use crate::arch::{self, Level, tensor};
use crate::{Block, Cluster, Local};
use core::marker::PhantomData;

/// A row of steps, each of which copies some tiles into one of `STAGES` stages in shared memory. Nothing happens until it
/// is [`run`](Self::run), or run [`in_roles`](Self::in_roles).
#[must_use = "call `run` or `in_roles`"]
pub struct Pipeline<O, F, const STAGES: usize> {
    pub(super) steps: usize,
    pub(super) sources: F,
    team: Local<O>,
}

macro_rules! pipelines {
    ($([$($generics:tt)*] $Team:ty, $name:literal;)*) => {$(
        impl<$($generics)*> $Team {
            /// A pipeline whose step `i` copies the tiles `sources(i)`, which is called for each step in order.
            ///
            #[doc = concat!("The whole ", $name, " must run it, with the same number of `steps`.")]
            #[inline]
            pub fn pipeline<const STAGES: usize, S: Sources>(
                self,
                steps: usize,
                sources: impl FnMut(usize) -> S,
            ) -> Pipeline<Self, impl FnMut(usize) -> S, STAGES> {
                const { assert!(STAGES >= 2, "a pipeline needs a stage to read, and another to fill meanwhile") };
                Pipeline { steps, sources, team: PhantomData }
            }
        }
    )*};
}
pipelines! {
    [const N: usize] Block<N>, "block";
    [const C: usize, const N: usize] Cluster<C, N>, "cluster";
}

impl<const N: usize, S: Sources, F: FnMut(usize) -> S, const STAGES: usize> Pipeline<Block<N>, F, STAGES> {
    /// Starts the first copies, and has the whole block run `work`, which takes the steps in order.
    ///
    /// All its threads must name the same tiles. A cluster's pipeline runs only [`in_roles`](Self::in_roles).
    #[inline]
    #[track_caller]
    pub fn run<R>(self, work: impl FnOnce(&mut Stages<S, F, STAGES>) -> R) -> R
    where
        S: ForBlock,
    {
        let ring = Ring::new(Level::Block, self.steps, 0);
        let mut stages =
            Stages { ring, sources: self.sources, started: Cursor::default(), taken: Cursor::default() };
        while stages.started.step < STAGES - 1 {
            // SAFETY: the stage is new, and the whole block is here.
            unsafe { stages.start() };
        }
        let result = work(&mut stages);

        let Stages { ring, started, mut taken, .. } = stages;
        ring.agree(Level::Block, taken);
        while S::BULK_BYTES > 0 && taken.step < started.step.min(ring.steps) {
            ring.signals.wait_for_landing(taken.advance());
        }
        // SAFETY: the whole block is here, and has waited for all that it started.
        unsafe {
            if S::NEEDS_THREADS {
                tensor::wait_for_copies(0);
            }
            ring.close();
        }
        result
    }
}

/// A pipeline that a whole block is running.
pub struct Stages<S, F, const STAGES: usize> {
    ring: Ring<S, STAGES>,
    sources: F,
    started: Cursor<STAGES>,
    taken: Cursor<STAGES>,
}

impl<S: Sources, F: FnMut(usize) -> S, const STAGES: usize> Stages<S, F, STAGES> {
    /// Waits for the next step's tiles, and lends them to `work`. The whole block must call this.
    ///
    /// It costs a barrier, after which the stage of the step before is filled again. A call past the last step fails the
    /// launch.
    #[inline]
    #[track_caller]
    pub fn next<R>(&mut self, work: impl for<'s> FnOnce(S::Views<'s>) -> R) -> R {
        let at = self.ring.take(Level::Block, &mut self.taken);
        self.ring.signals.wait_for_landing(at);
        // SAFETY: the whole block is here. After the barrier, all copies of this step have landed, and no thread reads
        // the step before.
        unsafe {
            if S::NEEDS_THREADS {
                tensor::wait_for_copies(const { STAGES - 2 });
                tensor::fence_proxy();
            }
            arch::barrier(Level::Block);
            self.start();
            work(S::views(self.ring.stage(at).own()))
        }
    }

    /// Past the last step it commits an empty group, so that the number of those under way stays the same.
    #[inline]
    #[track_caller]
    unsafe fn start(&mut self) {
        let at = self.started.advance();
        // SAFETY: passed on to the caller.
        unsafe {
            if at.step < self.ring.steps {
                let sources = (self.sources)(at.step);
                sources.agree();
                self.ring.signals.start(at, sources, self.ring.stage(at), arch::thread() == 0);
            }
            if S::NEEDS_THREADS {
                tensor::commit_copies();
            }
        }
    }
}
