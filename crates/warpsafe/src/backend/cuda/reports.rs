//! The host's side of the failure reports of one stream's kernels.

use super::driver::{Context, Doing};
use super::handles::Stream;
use crate::{Error, KernelFailure};
use cudarc::driver::{result, sys};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::*};
use std::sync::{Arc, Mutex};
use warpsafe_abi::report::{Control, Report, State, fill_in};

pub struct Reports {
    /// Pinned and mapped. With unified addressing the GPU sees it at the same address.
    report: *mut Report,
    state: u64,
    /// How many reports have been cleared.
    round: AtomicU64,
    history: Mutex<History>,
    is_closed: AtomicBool,
    context: Arc<Context>,
}

#[derive(Default)]
struct History {
    kernels: Vec<&'static str>,
    cleared: Option<KernelFailure>,
    /// The rounds before this one have had their failure returned.
    told: u64,
}

// SAFETY: the report is read and cleared under the lock.
unsafe impl Send for Reports {}
// SAFETY: as above.
unsafe impl Sync for Reports {}

impl Reports {
    pub fn new(context: &Arc<Context>, stream: &Stream) -> Result<Self, Error> {
        // SAFETY: it is zeroed at once, and zeros are a valid report.
        let report = unsafe {
            let report = result::malloc_host(size_of::<Report>(), sys::CU_MEMHOSTALLOC_DEVICEMAP);
            let report = report.doing("allocate pinned memory")?.cast::<Report>();
            report.write_bytes(0, 1);
            report
        };
        let (round, history, is_closed) = Default::default();
        let mut reports = Self { report, state: 0, round, history, is_closed, context: context.clone() };
        // SAFETY: the stream is alive, and zeroes the state before a kernel runs.
        reports.state =
            unsafe { result::malloc_async(stream.handle, size_of::<State>()) }.doing("allocate memory")?;
        reports.zero_state(stream).map(|()| reports)
    }

    fn zero_state(&self, stream: &Stream) -> Result<(), Error> {
        // SAFETY: the state has this size.
        unsafe { result::memset_d8_async(self.state, 0, size_of::<State>(), stream.handle) }
            .doing("clear a failure")
    }

    pub fn control_for(&self, kernel: &'static str) -> Control {
        let kernels = &mut self.history.lock().unwrap().kernels;
        kernels.push(kernel);
        Control { state: self.state, report: self.report as u64, kernel: kernels.len() as u64 - 1 }
    }

    /// A kernel that is queued after this call fails in this round or a later one.
    pub fn round(&self) -> u64 {
        self.round.load(Acquire)
    }

    fn written(&self) -> &AtomicU32 {
        // SAFETY: the memory is alive, and the GPU writes this word whole, after the rest.
        unsafe { AtomicU32::from_ptr(&raw mut (*self.report).written) }
    }

    pub fn is_pending(&self) -> bool {
        self.written().load(Acquire) != 0
    }

    pub fn has_failed_since(&self, round: u64) -> bool {
        let _no_clearing = self.history.lock().unwrap();
        self.is_pending() || self.round() > round
    }

    /// The latest failure, if there has been one since `round`, for the user.
    pub fn tell(&self, round: u64) -> Option<KernelFailure> {
        let mut history = self.history.lock().unwrap();
        let pending = self.pending(&history);
        history.told = self.round() + u64::from(pending.is_some());
        pending.or_else(|| history.cleared.clone().filter(|_| self.round() > round))
    }

    /// Makes room for the next failure. Kernels write no report until the stream gets here.
    pub fn clear(&self, stream: &Stream) -> Result<(), Error> {
        let mut history = self.history.lock().unwrap();
        let Some(failure) = self.pending(&history) else { return Ok(()) };
        history.cleared = Some(failure);
        // SAFETY: the kernel has finished with the report. It leaves these alone if it has no location.
        unsafe { ((*self.report).line, (*self.report).column, (*self.report).file.len) = (0, 0, 0) };
        self.written().store(0, Release);
        let status = self.zero_state(stream);
        self.round.fetch_add(1, Release);
        status
    }

    fn pending(&self, history: &History) -> Option<KernelFailure> {
        // SAFETY: only `clear` lets it change, and the caller has the lock.
        let report = self.is_pending().then(|| unsafe { self.report.read() })?;
        Some(KernelFailure {
            kernel: history.kernels[report.kernel as usize],
            message: fill_in(&report.message.read(), &report.numbers[..report.count as usize]),
            file: report.file.read(),
            line: report.line,
            column: report.column,
            block: report.block as usize,
            thread: report.thread as usize,
            device_lost: false,
        })
    }

    /// The stream has run its last kernel.
    pub fn close(&self, stream: &Stream) {
        self.is_closed.store(true, Release);
        // SAFETY: nothing uses the state again. Only a lost GPU refuses.
        _ = unsafe { result::free_async(self.state, stream.handle) };
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Acquire)
    }
}

impl Drop for Reports {
    fn drop(&mut self) {
        let told = self.history.lock().unwrap().told;
        if let Some(failure) = self.tell(told).filter(|_| told <= self.round()) {
            eprintln!("warpsafe: the program dropped a device without seeing that {failure}");
        }
        // SAFETY: the stream has waited for its launches. Only a lost GPU refuses.
        _ = self.context.enter().map(|_entered| unsafe { result::free_host(self.report.cast()) });
    }
}
