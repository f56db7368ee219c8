//! Needs origins. Guarantees that the kernel follows no pointer that a closure captured.
//!
//! Parameters need no such check: their types hold no pointers.

use crate::analysis::{Effect, Facts, Node, Origin, Place};
use crate::diagnostic::{Code, Diagnostic};
use warpsafe_abi::marker::Marker;

pub fn check(facts: &Facts) -> Option<Diagnostic> {
    let is_captured = |place: Place| facts.origins.of(place.pointer).contains(&Origin::Captured);
    let label = |node: &Node| match node.effect {
        Effect::Read(place) | Effect::Write(place, _) | Effect::Atomic(place) if is_captured(place) => {
            Some(FOLLOWED)
        }
        Effect::Copy { to, from } if is_captured(to) || is_captured(from) => Some(FOLLOWED),
        Effect::Opaque | Effect::None if may_follow(facts, node) => Some(PASSED),
        _ => None,
    };
    let (node, label) = facts.body.nodes.iter().find_map(|node| Some((node, label(node)?)))?;
    Some(
        Diagnostic::new(Code::HostPointer, "this kernel follows a pointer into the host's memory")
            .at(node.value, label)
            .note("a closure's captures are copied to the GPU, but what they point to is not")
            .help(
                "upload the data and take a `Global`, or capture the array or the function itself, by value",
            ),
    )
}

const FOLLOWED: &str = "this reads through a reference that the closure captured";
const PASSED: &str = "this call is given a pointer that the closure may have captured";

/// rustc passes a small struct as integers, so a wide enough one counts as a pointer.
fn may_follow(facts: &Facts, node: &Node) -> bool {
    let is_call = matches!(node.effect, Effect::Opaque) && node.marker.is_none();
    let may_point = |operand: &usize| {
        let ty = facts.body.nodes[*operand].value.ty();
        ty.space().is_some() || is_call && ty.integer_bits().is_none_or(|bits| bits >= 64)
    };
    let pointers = || node.operands.iter().flatten().copied().filter(may_point).map(Some);
    (is_call || node.marker == Some(Marker::Fail))
        && facts.origins.reach_from(pointers()).contains(&Origin::Captured)
}
