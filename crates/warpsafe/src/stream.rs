//! More streams on a device, and waiting for them.

use crate::backend::{Backend, Stamp, Ticket};
use crate::{Device, Error};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, ptr};

/// The same device with another queue of work, which can run beside the first. See [`Device::stream`].
///
/// Work on a buffer waits for earlier work on other streams that it would race with.
pub type Stream = Device;

/// A place in a stream, and the time at which the stream gets there.
pub struct Event {
    stamp: Box<dyn Stamp>,
    ticket: Ticket,
    stream: Arc<dyn Backend>,
}

impl Event {
    /// Whether the work before it has ended.
    pub fn is_done(&self) -> Result<bool, Error> {
        self.stamp.is_reached()
    }

    /// Waits for the work before it, and returns the first failure in that.
    pub fn synchronize(&self) -> Result<(), Error> {
        self.stream.finish(self.ticket, Some(&*self.stamp))
    }

    /// Waits for both events, and gives the time from `start` to this one, or zero if `start` came later.
    pub fn since(&self, start: &Self) -> Result<Duration, Error> {
        if !ptr::eq(self.stream.properties(), start.stream.properties()) {
            return Err(Error::Argument { name: "start", problem: "is an event of another `Device`".into() });
        }
        self.synchronize().and(start.synchronize())?;
        self.stamp.since(&*start.stamp)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Event").field(&self.stream.properties().name).finish()
    }
}

impl Device {
    /// A new stream on this device. Keep it: a stream loads each kernel when it first launches it.
    pub fn stream(&self) -> Result<Stream, Error> {
        self.expect_live("use another stream")?;
        // SAFETY: no stream is borrowed.
        unsafe { self.backend.sibling(None) }.map(Self::new)
    }

    /// An event at the end of the work that is queued.
    pub fn record(&self) -> Result<Event, Error> {
        self.expect_live("record an event")?;
        let ticket = self.backend.ticket();
        Ok(Event { stamp: self.backend.stamp()?, ticket, stream: self.backend.clone() })
    }

    /// Has the work that is queued from now on wait for `event`, which may be of any device.
    pub fn wait(&self, event: &Event) -> Result<(), Error> {
        self.expect_live("wait for an event")?;
        self.backend.follow(&*event.stream, event.ticket, Some(&*event.stamp))
    }

    /// Waits for the work that is queued on this stream, and returns the first failure in it.
    pub fn synchronize(&self) -> Result<(), Error> {
        self.expect_live("wait for the device")?;
        self.backend.synchronize()
    }

    /// How long the device takes over what `work` queues on this stream.
    pub fn time(&self, work: impl FnOnce() -> Result<(), Error>) -> Result<Duration, Error> {
        let start = self.record()?;
        work()?;
        self.record()?.since(&start)
    }
}
