//! Needs origins. Guarantees that no atomic is on a thread's own variable, which a GPU cannot do.

use crate::analysis::{Effect, Facts, Node};
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::Kind;

pub fn check(facts: &Facts) -> Option<Diagnostic> {
    let is_local = |node: &&Node| match node.effect {
        Effect::Atomic(place) if !facts.origins.cells(place).is_empty() => {
            !matches!(node.kind, Kind::Load | Kind::Store) || node.value.is_atomic()
        }
        _ => false,
    };
    Some(
        Diagnostic::new(Code::LocalAtomic, "this atomic operation is on a variable of one thread")
            .at(facts.body.nodes.iter().find(is_local)?.value, "no other thread can see this memory")
            .note("each thread has its own copy of a local variable, and a GPU has no atomics for it")
            .help("to share it, use `atomic()` on global or shared memory; otherwise use a plain integer"),
    )
}
