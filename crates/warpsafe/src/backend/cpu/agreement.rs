//! Whether the threads of a team do the same things in the same order.
//!
//! The first thread to reach a step sets it, and goes on at once. That is sound, because a later
//! thread that differs is stopped before it is granted anything.

use warpsafe_device::executor::{Collective, have_same_operands};

#[inline]
pub fn agree(first: &Collective, ours: &Collective) -> bool {
    is_same_step(first, ours) & have_same_operands(first, ours)
}

#[inline]
fn is_same_step(first: &Collective, ours: &Collective) -> bool {
    let same_place = std::ptr::eq(first.location, ours.location) || first.location == ours.location;
    same_place & (first.operation == ours.operation) & (first.kind == ours.kind)
}

/// Why `ours` may not follow `first`.
#[cold]
pub fn explain(first: &Collective, ours: &Collective) -> String {
    let (team, operation) = (ours.team.name(), ours.operation.name());
    if is_same_step(first, ours) {
        format!("the {team} diverged: its threads reached this {operation} with different memory or sizes")
    } else {
        let (other, location) = (first.operation.name(), first.location);
        format!(
            "the {team} diverged: this thread is at a {operation}, but another reached the {other} at {location}"
        )
    }
}

/// The message for a thread that never reached `step`.
pub fn skipped(step: &Collective) -> String {
    let (team, operation) = (step.team.name(), step.operation.name());
    format!("the {team} diverged: this thread did not reach the {operation} that others did")
}

pub fn led_by(message: String, leader: usize) -> String {
    format!("{message} (thread {leader} was there first)")
}
