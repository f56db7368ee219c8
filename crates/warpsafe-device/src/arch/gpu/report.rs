//! Writes the first failure where the host can read it.

use super::marker::{self, constant};
use super::words::{AtomicU32, fence};
use core::panic::Location;
use core::sync::atomic::Ordering::*;
use warpsafe_abi::report::{Report, State, Text};

/// What `marker::fail` becomes, once the compiler knows whether threads wait for each other.
#[cfg_attr(not(target_arch = "nvptx64"), unsafe(export_name = warpsafe_abi::symbol!(report)))]
#[cfg_attr(target_arch = "nvptx64", inline(never))]
pub unsafe extern "C" fn report(
    trap: u32,
    message: *const u8,
    message_len: usize,
    location: *const Location<'static>,
    count: u32,
    a: u64,
    b: u64,
    c: u64,
    d: u64,
) -> ! {
    // SAFETY: the host keeps both alive, and only the thread that wins `claimed` touches the report.
    unsafe {
        let control = *marker::control();
        // A host that launches an exported kernel has no report, and only notices a trap.
        #[cfg(not(target_arch = "nvptx64"))]
        if marker::is_exported() && control.report == 0 {
            marker::end(true);
        }
        let state = marker::global_pointer(control.state).cast::<State>();
        let claimed = AtomicU32::from_ptr(&raw mut (*state).claimed);
        let reported = AtomicU32::from_ptr(&raw mut (*state).reported);
        if claimed.swap(1, Relaxed) == 0 {
            let report = marker::global_pointer(control.report).cast::<Report>();
            (*report).kernel = control.kernel as u32;
            ((*report).block, (*report).thread) = (marker::block(), marker::thread());
            ((*report).count, (*report).numbers) = (count, [a, b, c, d]);
            copy(&raw mut (*report).message, message, message_len);
            if let Some(location) = constant(location).as_ref() {
                ((*report).line, (*report).column) = (location.line(), location.column());
                copy(&raw mut (*report).file, constant(location.file().as_ptr()), location.file().len());
            }
            // The compiler leaves this function's fences at system scope.
            fence(SeqCst);
            (&raw mut (*report).written).write_volatile(1);
            fence(SeqCst);
            reported.store(1, Relaxed);
        }
        // A trap would stop the writer too.
        while trap != 0 && reported.load(Relaxed) == 0 {}
    }
    marker::end(trap != 0)
}

unsafe fn copy(to: *mut Text, from: *const u8, len: usize) {
    let mut i = 0;
    // SAFETY: `i` stays within both the string and the text.
    unsafe {
        (*to).len = if len < Text::CAPACITY { len } else { Text::CAPACITY } as u32;
        // Reading the bound back each time keeps LLVM and ptxas from unrolling this into every kernel.
        while i < (&raw const (*to).len).read_volatile() {
            *(&raw mut (*to).bytes).cast::<u8>().wrapping_add(i as usize) = *from.wrapping_add(i as usize);
            i = i.wrapping_add(1);
        }
    }
}
