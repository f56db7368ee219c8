//! One asynchronous copy into a new box.

use super::ring::{Cursor, Signals};
use super::source::Rooms;
use super::{ForBlock, Source};
use crate::arch::{Level, tensor};
use crate::{Block, Fixed, SharedBox, Team, UninitShared};

impl<const N: usize> Block<N> {
    /// Allocates shared memory, and copies `source` into it. The whole block must call this, with the same source.
    #[inline]
    #[track_caller]
    pub fn copy<S: Source + ForBlock>(self, source: S) -> SharedBox<S::Shape> {
        self.copy_while(source, || {}).0
    }

    /// As [`copy`](Self::copy), and runs `work` while the copy is under way.
    #[inline]
    #[track_caller]
    pub fn copy_while<S: Source + ForBlock, R>(
        self,
        source: S,
        work: impl FnOnce() -> R,
    ) -> (SharedBox<S::Shape>, R) {
        source.agree();
        let memory = UninitShared::<S::Shape>::allocate::<Self, Rooms<S::Shape, 1>>(S::Shape::EXTENT);
        let (to, _loan) = tensor::gather(Level::Block, memory.view().address, &memory.0.lease);
        let signals = Signals::<S, 1>::new(Level::Block, 0);
        // SAFETY: the memory is new, and the whole block is here.
        unsafe { signals.start(Cursor::default(), source, to, self.thread() == 0) };
        let result = work();
        signals.wait_for_landing(Cursor::default());
        // SAFETY: each thread waits for its own copies, and so has them in the box before that can be opened.
        unsafe {
            if S::NEEDS_THREADS {
                tensor::commit_copies();
                tensor::wait_for_copies(0);
            }
            signals.close(to.own());
            (memory.assume_init(), result)
        }
    }
}
