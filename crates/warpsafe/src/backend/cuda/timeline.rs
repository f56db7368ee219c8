//! Turns a stream's tickets into events that another stream, or the host, can wait for.
//!
//! An event costs a good part of a launch, so a stream that nobody waits for records none. The first wait takes an
//! event at the stream's end, which may be later than it needs. The stream then marks its next commands one by one.

use super::driver::Context;
use super::handles::{Event, Stream};
use crate::Error;
use crate::backend::Ticket;
use cudarc::driver::sys::CUevent_flags::CU_EVENT_DISABLE_TIMING;
use std::collections::VecDeque;
use std::sync::Arc;

/// The commands that are marked after a wait, and the marks that are kept.
const MARKS: usize = 64;
/// The streams whose progress is remembered.
const LEADERS: usize = 16;

#[derive(Default)]
pub struct Timeline {
    issued: Ticket,
    marks: VecDeque<(Ticket, Arc<Event>)>,
    left_to_mark: usize,
    /// How far this stream has waited for others, by their serial numbers.
    followed: VecDeque<(u64, Ticket)>,
}

impl Timeline {
    #[inline]
    pub fn next_ticket(&mut self, context: &Arc<Context>, stream: &Stream) -> Ticket {
        self.unmarked_ticket();
        if self.left_to_mark > 0 {
            self.left_to_mark -= 1;
            // A later mark serves in its place.
            _ = self.mark(context, stream);
        }
        self.issued
    }

    pub fn unmarked_ticket(&mut self) -> Ticket {
        self.issued += 1;
        self.issued
    }

    /// The first event that is no earlier than `ticket`, and how far it is.
    pub fn event_for(
        &mut self,
        ticket: Ticket,
        context: &Arc<Context>,
        stream: &Stream,
    ) -> Result<(Ticket, Arc<Event>), Error> {
        self.left_to_mark = MARKS;
        let index = self.marks.partition_point(|&(marked, _)| marked < ticket);
        self.marks.get(index).cloned().map_or_else(|| self.mark(context, stream), Ok)
    }

    /// The oldest event is used again. Whoever still holds it only waits longer.
    #[inline(never)]
    fn mark(&mut self, context: &Arc<Context>, stream: &Stream) -> Result<(Ticket, Arc<Event>), Error> {
        let _entered = context.enter()?;
        let event = match (self.marks.len() == MARKS).then(|| self.marks.pop_front()).flatten() {
            Some((_, oldest)) => oldest,
            None => Event::new(context, CU_EVENT_DISABLE_TIMING)?.into(),
        };
        stream.record(&event)?;
        self.marks.push_back((self.issued, event.clone()));
        Ok((self.issued, event))
    }

    pub fn has_followed(&self, leader: u64, ticket: Ticket) -> bool {
        self.followed.iter().any(|&(serial, reached)| serial == leader && reached >= ticket)
    }

    pub fn note_followed(&mut self, leader: u64, ticket: Ticket) {
        self.followed.retain(|&(serial, _)| serial != leader);
        self.followed.truncate(LEADERS - 1);
        self.followed.push_front((leader, ticket));
    }
}
