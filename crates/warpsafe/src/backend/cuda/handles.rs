//! The driver's streams and events, which are destroyed on drop. A context must be current to make one.

use super::driver::{Context, Doing};
use crate::Error;
use crate::backend::Stamp;
use cudarc::driver::result::{self, stream::StreamKind};
use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

pub struct Stream {
    pub handle: sys::CUstream,
    /// What keeps another library's stream alive.
    owner: Option<Box<dyn Send + Sync>>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    pub fn new() -> Result<Self, Error> {
        let handle = result::stream::create(StreamKind::NonBlocking).doing("create a stream")?;
        Ok(Self { handle, owner: None })
    }

    /// # Safety
    ///
    /// The stream must outlive the result.
    pub unsafe fn borrow(handle: sys::CUstream, owner: Box<dyn Send + Sync>) -> Self {
        Self { handle, owner: Some(owner) }
    }

    pub fn synchronize(&self) -> Result<(), Error> {
        // SAFETY: the stream is alive.
        unsafe { result::stream::synchronize(self.handle) }.doing("finish the queued work")
    }

    pub fn record(&self, event: &Event) -> Result<(), Error> {
        // SAFETY: both are alive.
        unsafe { result::event::record(event.handle, self.handle) }.doing("record an event")
    }

    pub fn wait(&self, event: &Event) -> Result<(), Error> {
        // SAFETY: both are alive.
        unsafe { sys::cuStreamWaitEvent(self.handle, event.handle, 0) }.result().doing("wait for an event")
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: it is ours. Only a lost GPU refuses.
        _ = self.owner.is_none().then(|| unsafe { result::stream::destroy(self.handle) });
    }
}

pub struct Event {
    handle: sys::CUevent,
    context: Arc<Context>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    pub fn new(context: &Arc<Context>, flags: CUevent_flags) -> Result<Self, Error> {
        Ok(Self { handle: result::event::create(flags).doing("create an event")?, context: context.clone() })
    }

    pub fn of(stamp: &dyn Stamp) -> &Self {
        (stamp as &dyn Any).downcast_ref().expect("a GPU's stamps are events")
    }

    pub fn synchronize(&self) -> Result<(), Error> {
        // SAFETY: the event is alive.
        unsafe { result::event::synchronize(self.handle) }.doing("finish the queued work")
    }
}

impl Stamp for Event {
    fn is_reached(&self) -> Result<bool, Error> {
        let _entered = self.context.enter()?;
        // SAFETY: the event is alive.
        match unsafe { sys::cuEventQuery(self.handle) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => status.result().doing("query an event").map(|()| true),
        }
    }

    fn since(&self, start: &dyn Stamp) -> Result<Duration, Error> {
        let _entered = self.context.enter()?;
        // SAFETY: both are alive.
        let ms =
            unsafe { result::event::elapsed(Self::of(start).handle, self.handle) }.doing("read an event")?;
        Ok(Duration::from_secs_f32(ms.max(0.0) / 1e3))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the driver keeps an event for the streams that still wait for it.
        _ = unsafe { result::event::destroy(self.handle) };
    }
}
