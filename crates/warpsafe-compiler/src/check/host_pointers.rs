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

fn may_follow(facts: &Facts, node: &Node) -> bool {
    let is_call =
        matches!(node.effect, Effect::Opaque) && node.marker.is_none() || node.marker == Some(Marker::Fail);
    let is_pointer = |operand: &usize| facts.body.nodes[*operand].value.ty().space().is_some();
    let pointers = || node.operands.iter().flatten().copied().filter(is_pointer).map(Some);
    is_call && facts.origins.reach_from(pointers()).contains(&Origin::Captured)
}
