//! A barrier across blocks that all run at once.

use super::marker;
use super::words::{AtomicU32, fence};
use core::sync::atomic::Ordering::*;
use warpsafe_abi::Level;
use warpsafe_abi::report::State;

/// The arrivals of one round add up to exactly this, so the last one flips it and nothing is reset.
const PHASE: u32 = 1 << 31;

/// What `marker::barrier` becomes for the grid.
#[cfg_attr(not(target_arch = "nvptx64"), unsafe(export_name = warpsafe_abi::symbol!(grid_barrier)))]
pub unsafe extern "C" fn grid_barrier() {
    // SAFETY: the whole grid calls this, and the host keeps the state alive.
    unsafe {
        marker::barrier(Level::Block);
        if marker::thread() == 0 {
            let state = marker::global_pointer((*marker::control()).state).cast::<State>();
            let arrivals = AtomicU32::from_ptr(&raw mut (*state).arrivals);
            let share = if marker::block() == 0 { (PHASE + 1).wrapping_sub(marker::blocks()) } else { 1 };
            fence(AcqRel);
            let before = arrivals.fetch_add(share, Relaxed);
            while (arrivals.load(Relaxed) ^ before) & PHASE == 0 {}
            fence(AcqRel);
        }
        marker::barrier(Level::Block);
    }
}
