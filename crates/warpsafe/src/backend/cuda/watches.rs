//! Who is to be told of a kernel's failure.
//!
//! Each host thread that launched on a stream is told at its next wait for that stream, and so is the first thread
//! that waits. A stream that follows another takes on its watches, since its results may rest on the other's.

use super::reports::Reports;
use crate::KernelFailure;
use crate::backend::Ticket;
use std::sync::Arc;
use std::thread::{self, ThreadId};

#[derive(Clone, Default)]
pub struct Watches(Vec<Watch>);

#[derive(Clone)]
struct Watch {
    thread: ThreadId,
    reports: Arc<Reports>,
    round: u64,
    /// Where the watched work ends in this stream.
    ticket: Ticket,
    /// Whether another thread has had this failure from this stream.
    is_known: bool,
}

fn caller() -> ThreadId {
    thread_local!(static ID: ThreadId = thread::current().id());
    ID.with(|id| *id)
}

impl Watch {
    fn has_fired(&self) -> bool {
        self.reports.has_failed_since(self.round)
    }
}

impl Watches {
    /// The calling thread has queued work, up to `ticket`, that fails if `reports` has a failure since `round`.
    pub fn add(&mut self, reports: &Arc<Reports>, round: u64, ticket: Ticket) {
        let thread = caller();
        match self.0.iter_mut().find(|watch| watch.thread == thread && Arc::ptr_eq(&watch.reports, reports)) {
            Some(watch) => (watch.round, watch.ticket) = (watch.round.min(round), watch.ticket.max(ticket)),
            None => self.0.push(Watch { thread, reports: reports.clone(), round, ticket, is_known: false }),
        }
    }

    pub fn inherit(&mut self, leader: &Self, ticket: Ticket) {
        self.0.retain(|watch| !watch.reports.is_closed() || watch.has_fired());
        leader.for_caller().for_each(|watch| self.add(&watch.reports, watch.round, ticket));
    }

    /// The stream has got to `ticket`. This gives the failure for the calling thread, and forgets what is over.
    pub fn settle(&mut self, ticket: Ticket) -> Option<KernelFailure> {
        let (thread, mut failure) = (caller(), None);
        self.0.retain_mut(|watch| {
            if !watch.has_fired() {
                return watch.ticket > ticket;
            }
            if watch.thread == thread || !watch.is_known {
                failure = failure.take().or(watch.reports.tell(watch.round));
            }
            watch.is_known = true;
            watch.thread != thread
        });
        failure
    }

    /// Whether a thread is yet to be told of a failure.
    pub fn is_owing(&self) -> bool {
        self.0.iter().any(Watch::has_fired)
    }

    fn for_caller(&self) -> impl Iterator<Item = &Watch> {
        self.0.iter().filter(|watch| !watch.is_known || watch.thread == caller())
    }
}
