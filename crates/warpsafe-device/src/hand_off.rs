//! Passing data between the blocks of one launch.

use crate::arch::{self, Address, GlobalAddress, Operation};
use crate::{Atomic, Block, DeviceCopy, Global, Grid, Output, Team};
use core::sync::atomic::Ordering::AcqRel;

/// A kernel parameter through which each block hands one `T` to whichever block finishes last.
///
/// The host passes `&mut buffer`, with one element for each block. No block waits for another, so
/// the grid can have any size.
pub struct HandOff<'a, T: DeviceCopy> {
    pub(crate) values: Output<'a, [T]>,
    /// A `u32` that the launch zeroed.
    pub(crate) arrivals: GlobalAddress,
}

impl<'a, T: DeviceCopy> HandOff<'a, T> {
    /// Stores the `value` of the block's first thread. The last block to do so gets the values of
    /// all blocks, and the others get `None`. Every thread of the grid must call this.
    #[inline]
    #[track_caller]
    pub fn give<const N: usize>(self, block: Block<N>, value: T) -> Option<Global<'a, [T]>> {
        let view = self.values.view;
        if let Some(element) = view.one_each::<Block<N>, Grid>(Operation::HandOff) {
            arch::note!(view, element, Write);
            // SAFETY: one thread has each element.
            unsafe { element.write(value) };
        }
        // SAFETY: the launch keeps the counter alive, and only this call touches it.
        let arrivals = unsafe { &*self.arrivals.pointer().cast::<Atomic<u32>>() };
        // Element 0 is computed by the thread that wrote the value.
        let earlier = block.shared::<[u32; 1]>(|_| arrivals.ordered(AcqRel, |count| count.add(1)));
        let is_last = block.sync(&earlier)[0] as usize + 1 == arch::blocks();
        // SAFETY: every block released its write before the acquire that saw the full count.
        is_last.then(|| unsafe { Global::new(view) })
    }
}
