//! After a kernel's first launch on a GPU, another takes no memory.
#![allow(unsafe_code)]

use crate::harness::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use warpsafe::Launch;
use warpsafe_examples::elementwise::saxpy;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static COUNTING: Counting = Counting;

// SAFETY: all is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The CPU needs some for each worker, but none for each block.
#[test]
fn a_second_launch_allocates_nothing_on_a_gpu_and_little_on_the_cpu() {
    on_each_device(|device| {
        let (x, mut y) = (device.zeros(1 << 20)?, device.zeros(1 << 20)?);
        let mut launch = || {
            let before = ALLOCATIONS.get();
            device
                .launch(saxpy, Launch::Blocks(1 << 12), (2.0, &x, &mut y))
                .map(|()| ALLOCATIONS.get() - before)
        };
        assert!(launch()? > 0);
        let cores = std::thread::available_parallelism().unwrap().get();
        let (found, limit) = (launch()?, if device.is_gpu() { 0 } else { 32 + 8 * cores });
        assert!(found <= limit, "{found} allocations");
        Ok(())
    });
}
