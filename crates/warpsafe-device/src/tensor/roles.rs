//! The way to run a pipeline in which one warpgroup only copies, and the others only compute.

use super::ring::{Cursor, Ring};
use super::{ForProducer, Pipeline, Sources};
use crate::arch::tensor::move_registers;
use crate::arch::{self, Level};
use crate::team::rank;
use crate::{Thread, Unit, Warpgroup, WholeGroups};
use warpsafe_abi::{GROUP_THREADS, WARP_THREADS};

impl<O: Unit, S: Sources, F: FnMut(usize) -> S, const STAGES: usize> Pipeline<O, F, STAGES> {
    /// Makes each block's last warpgroup the producer, of which one thread calls `sources` and starts the copies. Each of the
    /// other warpgroups runs `consumer`, at its own pace, and takes all the steps in order.
    ///
    /// A stage is filled again once all the consumers of the block, or of the cluster, are done with it. On `sm_90a`, the
    /// producer leaves most of its registers to them.
    #[inline]
    #[track_caller]
    pub fn in_roles(mut self, consumer: impl FnOnce(Warpgroup, &mut Consumer<S, STAGES>))
    where
        O: WholeGroups,
        S: ForProducer<O>,
    {
        const {
            assert!(
                O::BLOCK_THREADS >= 2 * GROUP_THREADS,
                "roles need a warpgroup to produce, and another to consume"
            )
        };
        let consumers = (arch::block_threads() / GROUP_THREADS).saturating_sub(1);
        let blocks = if matches!(O::LEVEL, Level::Cluster) { arch::cluster_blocks() } else { 1 };
        let ring =
            Ring::<S, STAGES>::new(O::LEVEL, self.steps, blocks * consumers * (GROUP_THREADS / WARP_THREADS));
        // SAFETY: a warpgroup takes one branch as a whole, and meets between two changes to its registers. A stage is
        // filled only when it is free, and the consumers wait for every step.
        unsafe {
            if arch::group() >= consumers {
                move_registers(true, false);
                if rank::<Thread, Warpgroup>() == 0 {
                    let mut cursor = Cursor::default();
                    while cursor.step < ring.steps {
                        crate::unroll::<1>();
                        let at = cursor.advance();
                        let sources = (self.sources)(at.step);
                        ring.signals.wait_until_free(at);
                        ring.signals.start(at, sources, ring.stage(at), true);
                    }
                    ring.signals.wait_for_peers(cursor);
                }
                arch::barrier(Level::Warp);
                arch::barrier(Level::Group);
                move_registers(true, true);
            } else {
                move_registers(false, false);
                let mut stages = Consumer { ring: &ring, taken: Cursor::default() };
                consumer(Warpgroup::CURRENT, &mut stages);
                while stages.taken.step < ring.steps {
                    crate::unroll::<1>();
                    stages.next(|_| {});
                }
                arch::barrier(Level::Group);
                move_registers(false, true);
            }
            ring.close();
        }
    }
}

/// One warpgroup's place in a pipeline that is run in roles.
pub struct Consumer<'a, S, const STAGES: usize> {
    ring: &'a Ring<S, STAGES>,
    taken: Cursor<STAGES>,
}

impl<S: Sources, const STAGES: usize> Consumer<'_, S, STAGES> {
    /// Waits for the next step's tiles, lends them to `work`, and frees their stage. The whole warpgroup must call this.
    ///
    /// A call past the last step fails the launch. Steps that are left over are skipped.
    #[inline]
    #[track_caller]
    pub fn next<R>(&mut self, work: impl for<'s> FnOnce(S::Views<'s>) -> R) -> R {
        let at = self.ring.take(Level::Group, &mut self.taken);
        self.ring.signals.wait_for_landing(at);
        // SAFETY: the tiles have landed, and stay until this warp and all the others have freed them.
        unsafe {
            let result = work(S::views(self.ring.stage(at).own()));
            self.ring.signals.free(at);
            result
        }
    }
}
