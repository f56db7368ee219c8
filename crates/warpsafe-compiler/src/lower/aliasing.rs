//! Needs inlined code with its markers. Tells LLVM what the borrow rules promise: that nobody writes
//! a read-only buffer, and that a barrier changes only the global memory that it opens.

use crate::analysis::{Body, Effect, Node, Origin, Origins, Place};
use crate::llvm::{Module, Value};
use warpsafe_abi::marker::Marker;

pub fn describe(module: &Module, entry: Value) {
    let body = Body::new(module, entry);
    let origins = Origins::new(&body);
    let is_only = |place: Place, allowed: &[Origin]| {
        let found = origins.of(place.pointer);
        found.contains(&Origin::Global)
            && found.len() > 1
            && found.iter().all(|origin| allowed.contains(origin))
    };
    let hands_over = |node: &Node| match (node.marker, node.effect) {
        (Some(Marker::Open), _) => node.constant(2) != Some(1),
        (marker, effect) => {
            marker == Some(Marker::Barrier) || matches!(effect, Effect::Atomic(_) | Effect::Opaque)
        }
    };
    let unshared = (!body.nodes.iter().any(hands_over)).then(|| module.alias_scope("global"));

    for node in &body.nodes {
        match (node.marker, node.effect, unshared) {
            // This becomes `ld.global.nc`, and may move across any store.
            (_, Effect::Read(from), _) if is_only(from, &[Origin::Global, Origin::Input]) => {
                node.value.set_metadata("invariant.load", module.metadata(&[]));
            }
            (_, Effect::Read(place) | Effect::Write(place, _), Some(scope))
                if is_only(place, &[Origin::Global, Origin::Output]) =>
            {
                node.value.set_metadata("alias.scope", scope);
            }
            (Some(Marker::Open | Marker::Allocate), _, Some(scope)) => {
                node.value.set_metadata("noalias", scope)
            }
            (Some(Marker::Shuffle | Marker::Ballot), _, Some(scope)) => {
                node.value.set_metadata("noalias", scope)
            }
            _ => {}
        }
    }
}
