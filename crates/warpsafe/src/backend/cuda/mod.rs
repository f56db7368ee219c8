//! The CUDA back end: a stream on a GPU's primary context, through a driver loaded at run time.
//!
//! Each stream loads its own copy of a kernel, which is linked to that stream's failure report and grid barrier.

mod commands;
mod driver;
mod handles;
mod module;
mod reports;
mod tensor_map;
mod timeline;
mod watches;

use super::{Backend, Command, MapShape, Replay, SHARED_BYTES, Stamp, Ticket};
use crate::embedded::Identity;
use crate::tensor::Descriptor;
use crate::{Error, KernelFailure, Occupancy, Properties};
use commands::Graph;
use cudarc::driver::sys::{self, CUevent_flags::CU_EVENT_DEFAULT, CUresult};
use cudarc::driver::{DriverError, result};
use driver::{Context, Doing};
use handles::{Event, Stream};
use module::Module;
use reports::Reports;
use std::alloc::Layout;
use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering::*};
use std::sync::{Arc, Mutex};
use timeline::Timeline;
use warpsafe_abi::image::CompiledKernel;
use watches::Watches;

pub use driver::count;

pub struct Gpu {
    /// No other stream of the process has had it.
    serial: u64,
    modules: Mutex<BTreeMap<TypeId, Module>>,
    /// Queued work or a graph may still use these.
    replaced: Mutex<Vec<Module>>,
    progress: Mutex<(Timeline, Watches)>,
    past: AtomicU64,
    reports: Arc<Reports>,
    stream: Stream,
    context: Arc<Context>,
}

impl Gpu {
    pub fn new(index: usize) -> Result<Self, Error> {
        Self::on(Context::open(index)?.into(), Stream::new)
    }

    /// # Safety
    ///
    /// The stream must outlive the result.
    pub unsafe fn borrowing(stream: sys::CUstream, owner: Box<dyn Send + Sync>) -> Result<Self, Error> {
        // SAFETY: passed on to the caller.
        unsafe { Self::borrowing_on(Context::of(stream)?.into(), stream, owner) }
    }

    unsafe fn borrowing_on(
        context: Arc<Context>,
        stream: sys::CUstream,
        owner: Box<dyn Send + Sync>,
    ) -> Result<Self, Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            context.expect_owner_of(stream)?;
            Self::on(context, || Ok(Stream::borrow(stream, owner)))
        }
    }

    fn on(context: Arc<Context>, stream: impl FnOnce() -> Result<Stream, Error>) -> Result<Self, Error> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let _entered = context.enter()?;
        let (serial, stream) = (SERIAL.fetch_add(1, Relaxed), stream()?);
        let reports = Reports::new(&context, &stream)?.into();
        let (modules, replaced, progress, past) = Default::default();
        Ok(Self { serial, modules, replaced, progress, past, reports, stream, context })
    }

    #[cold]
    fn module(&self, kernel: &Identity, code: &CompiledKernel) -> Result<Module, Error> {
        let max_shared_bytes = self.context.properties.max_shared_bytes;
        kernel.within(SHARED_BYTES, code.shared_bytes.into(), max_shared_bytes)?;
        Module::load(code, self.reports.control_for(kernel.name), max_shared_bytes, &self.stream)
    }

    #[cold]
    fn load_into<'a>(
        &self,
        modules: &'a mut BTreeMap<TypeId, Module>,
        kernel: &Identity,
    ) -> Result<&'a Module, Error> {
        Ok(modules
            .entry(kernel.id)
            .or_insert(self.module(kernel, &kernel.find(self.properties().compute_capability)?)?))
    }

    /// Loads `kernel` if this is its first use, and passes it to `work` with a block's shared bytes.
    fn with_module<R>(
        &self,
        kernel: &Identity,
        dynamic_shared_bytes: u128,
        work: impl FnOnce(&Module, u32) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut modules = self.modules.lock().unwrap();
        let module = match modules.get(&kernel.id) {
            Some(module) => module,
            None => self.load_into(&mut modules, kernel)?,
        };
        let shared_bytes = u128::from(module.shared_bytes) + dynamic_shared_bytes;
        kernel.within(SHARED_BYTES, shared_bytes, self.context.properties.max_shared_bytes)?;
        work(module, shared_bytes as u32)
    }

    /// Queues kernels with `work`, unless an earlier one is known to have failed.
    fn watched(&self, work: impl FnOnce() -> Result<(), Error>) -> Result<Ticket, Error> {
        if self.reports.is_pending() {
            self.synchronize()?;
        }
        let round = self.reports.round();
        self.explained(work())?;
        let (timeline, watches) = &mut *self.progress.lock().unwrap();
        let ticket = timeline.next_ticket(&self.context, &self.stream);
        watches.add(&self.reports, round, ticket);
        Ok(ticket)
    }

    /// A kernel's own report says more than the driver's `status` can.
    fn explained<T>(&self, status: Result<T, Error>) -> Result<T, Error> {
        status.or_else(|error| self.synchronize().and(Err(error)))
    }

    /// The host has waited for `ticket`, with this result.
    fn conclude(&self, ticket: Ticket, mut waited: Result<(), Error>) -> Result<(), Error> {
        let round = self.reports.round();
        if self.reports.is_pending() {
            // Only then is it known whether the kernel went on to trap.
            waited = waited.and(self.stream.synchronize());
            // Another library may have replayed the launch, in a graph of its own.
            self.progress.lock().unwrap().1.add(&self.reports, round, ticket);
            waited = waited.and(self.reports.clear(&self.stream));
        }
        let watches = &mut self.progress.lock().unwrap().1;
        let failure = watches.settle(ticket);
        if waited.is_ok() && !watches.is_owing() {
            self.past.fetch_max(ticket, Release);
        }
        match failure {
            Some(failure) => {
                Err(Error::Kernel(KernelFailure { device_lost: waited.is_err(), ..failure }.into()))
            }
            None => waited,
        }
    }

    /// Passes `wait` an event that is no earlier than `ticket`, and says how far that is.
    fn with_event(
        &self,
        ticket: Ticket,
        stamp: Option<&dyn Stamp>,
        wait: impl FnOnce(&Event) -> Result<(), Error>,
    ) -> Result<Ticket, Error> {
        if let Some(stamp) = stamp {
            return wait(Event::of(stamp)).map(|()| ticket);
        }
        let (ticket, event) =
            self.progress.lock().unwrap().0.event_for(ticket, &self.context, &self.stream)?;
        wait(&event).map(|()| ticket)
    }
}

impl Backend for Gpu {
    fn properties(&self) -> &Properties {
        &self.context.properties
    }

    fn free_bytes(&self) -> Result<Option<usize>, Error> {
        let _entered = self.context.enter()?;
        result::mem_get_info().doing("query the GPU").map(|(free, _)| Some(free))
    }

    fn occupancy(&self, kernel: &Identity, threads: u32, shared_bytes: u128) -> Result<Occupancy, Error> {
        let _entered = self.context.enter()?;
        self.with_module(kernel, shared_bytes, |module, bytes| {
            module.occupancy(self.properties(), kernel.cluster_blocks, threads, bytes)
        })
    }

    fn tensor_map(&self, shape: &MapShape) -> Result<Descriptor, Error> {
        // The launch says that such a GPU cannot run the kernel.
        if self.properties().compute_capability < Some((9, 0)) {
            return Ok(Descriptor([0; _]));
        }
        self.context.enter().and_then(|_entered| tensor_map::encode(shape))
    }

    fn load(&self, kernel: &Identity, code: &CompiledKernel) -> Result<(), Error> {
        let _entered = self.context.enter()?;
        let old = self.modules.lock().unwrap().insert(kernel.id, self.module(kernel, code)?);
        self.replaced.lock().unwrap().extend(old);
        Ok(())
    }

    unsafe fn sibling(&self, stream: Option<*mut c_void>) -> Result<Arc<dyn Backend>, Error> {
        Ok(Arc::new(match stream {
            // SAFETY: passed on to the caller.
            Some(stream) => unsafe { Self::borrowing_on(self.context.clone(), stream.cast(), Box::new(())) }?,
            None => Self::on(self.context.clone(), Stream::new)?,
        }))
    }

    fn with_handle(&self, work: &mut dyn FnMut(*mut c_void)) -> Result<(), Error> {
        self.context.enter().map(|_entered| work(self.stream.handle.cast()))
    }

    fn allocate(&self, layout: Layout, is_pinned: bool) -> Result<u64, Error> {
        const PINNED: u32 = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
        let (_entered, bytes) = (self.context.enter()?, layout.size());
        // SAFETY: the stream is alive, and the buffer is initialised before anything reads it.
        let address = unsafe {
            match is_pinned {
                true => result::malloc_host(bytes, PINNED).map(|pointer| pointer.expose_provenance() as u64),
                false if Some(bytes) > self.properties().memory_bytes => {
                    Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY))
                }
                false => result::malloc_async(self.stream.handle, bytes),
            }
        };
        if address == Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) {
            let device = if is_pinned { "the host's pinned memory" } else { &self.properties().name };
            return Err(Error::OutOfMemory { bytes: bytes as u128, device: device.into() });
        }
        let address = self.explained(address.doing("allocate memory"))?;
        if !address.is_multiple_of(layout.align() as u64) {
            // SAFETY: it was just allocated.
            unsafe { self.free(address, layout, is_pinned) };
            let cause = format!("it cannot align a buffer to {} bytes", layout.align());
            return Err(Error::Driver { action: "allocate memory", cause });
        }
        Ok(address)
    }

    unsafe fn free(&self, address: u64, _: Layout, is_pinned: bool) {
        // SAFETY: passed on to the caller. Only a lost GPU refuses, and has freed it.
        _ = self.context.enter().map(|_entered| unsafe {
            match is_pinned {
                true => result::free_host(address as *mut c_void),
                false => result::free_async(address, self.stream.handle),
            }
        });
    }

    unsafe fn run(&self, command: &Command) -> Result<Ticket, Error> {
        let _entered = self.context.enter()?;
        // SAFETY: passed on to the caller.
        let issue = || unsafe { self.issue(command, self.stream.handle) };
        if matches!(command, Command::Launch(_)) {
            self.watched(issue)
        } else {
            self.explained(issue()).map(|()| self.ticket())
        }
    }

    unsafe fn instantiate(self: Arc<Self>, commands: Vec<Command>) -> Result<Replay, Error> {
        let _entered = self.context.enter()?;
        // SAFETY: passed on to the caller. In a tuple, the graph is dropped before its kernels and context.
        let mut both = (unsafe { Graph::new(&self, &commands) }?, self);
        Ok(Box::new(move || {
            let (graph, gpu) = &mut both;
            let _entered = gpu.context.enter()?;
            // SAFETY: passed on to the caller.
            gpu.watched(|| unsafe { graph.launch(&gpu.stream) })
        }))
    }

    fn ticket(&self) -> Ticket {
        self.progress.lock().unwrap().0.next_ticket(&self.context, &self.stream)
    }

    fn stamp(&self) -> Result<Box<dyn Stamp>, Error> {
        let _entered = self.context.enter()?;
        let event = self.explained(Event::new(&self.context, CU_EVENT_DEFAULT))?;
        self.explained(self.stream.record(&event))?;
        Ok(Box::new(event))
    }

    fn is_past(&self, ticket: Ticket) -> bool {
        ticket <= self.past.load(Acquire)
    }

    fn follow(&self, other: &dyn Backend, ticket: Ticket, stamp: Option<&dyn Stamp>) -> Result<(), Error> {
        // The CPU is never behind.
        let Some(leader) = (other as &dyn Any).downcast_ref::<Self>() else { return Ok(()) };
        if leader.is_past(ticket) || self.progress.lock().unwrap().0.has_followed(leader.serial, ticket) {
            return Ok(());
        }
        let (_entered, inherited) = (self.context.enter()?, leader.progress.lock().unwrap().1.clone());
        let reached = leader.with_event(ticket, stamp, |event| self.stream.wait(event));
        let (timeline, watches) = &mut *self.progress.lock().unwrap();
        watches.inherit(&inherited, timeline.unmarked_ticket());
        reached.map(|ticket| timeline.note_followed(leader.serial, ticket))
    }

    fn reach(&self, ticket: Ticket, stamp: Option<&dyn Stamp>) -> Result<(), Error> {
        let _entered = self.context.enter()?;
        if self.is_past(ticket) && stamp.is_none() {
            return Ok(());
        }
        self.with_event(ticket, stamp, Event::synchronize).map(drop)
    }

    fn finish(&self, ticket: Ticket, stamp: Option<&dyn Stamp>) -> Result<(), Error> {
        let _entered = self.context.enter()?;
        self.conclude(ticket, self.reach(ticket, stamp))
    }

    fn synchronize(&self) -> Result<(), Error> {
        let _entered = self.context.enter()?;
        let ticket = self.progress.lock().unwrap().0.unmarked_ticket();
        self.conclude(ticket, self.stream.synchronize())
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if let Ok(_entered) = self.context.enter() {
            _ = self.stream.synchronize();
            self.reports.close(&self.stream);
            (self.modules, self.replaced) = Default::default();
        }
    }
}
