//! Whether the threads of a team do the same things in the same order.
//!
//! The first thread to reach a step sets it, and goes on at once. That is sound, because a later
//! thread that differs is stopped before it is granted anything.

use warpsafe_device::executor::Collective;

/// Why `ours` may not follow `first`, if it may not.
#[inline]
pub fn compare(first: &Collective, ours: &Collective) -> Result<(), String> {
    let same_place = std::ptr::eq(first.location, ours.location) || first.location == ours.location;
    let same_step = same_place && first.operation == ours.operation && first.kind == ours.kind;
    if same_step && first.operands == ours.operands { Ok(()) } else { Err(explain(first, ours, same_step)) }
}

#[cold]
fn explain(first: &Collective, ours: &Collective, same_step: bool) -> String {
    let (team, operation) = (ours.team.name(), ours.operation.name());
    if same_step {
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
