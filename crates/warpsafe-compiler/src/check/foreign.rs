//! Needs liveness. Guarantees that a kernel does nothing that another back end could compile wrongly.

use crate::analysis::Facts;
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::Kind;
use rustc_hash::FxHashSet;

pub fn check(facts: &Facts) -> impl Iterator<Item = Diagnostic> {
    hidden_call(facts).into_iter().chain(merged_boxes(facts))
}

/// Its stack has no known size, and ptxas takes a warp to be together after it.
fn hidden_call(facts: &Facts) -> Option<Diagnostic> {
    let mut calls = facts.body.nodes.iter().filter(|node| node.kind == Kind::Call).map(|node| node.value);
    let call = calls.find(|call| {
        call.callee().assembly().is_none() && !(call.callee().is_function() && call.callee().is_declaration())
    })?;
    Some(
        Diagnostic::new(
            Code::OtherBackEnd,
            "under rust-cuda, a kernel cannot recurse or call through a pointer",
        )
        .at(call, "this call cannot be inlined")
        .help("use a loop, or a `match` in place of the pointer"),
    )
}

/// An optimiser may make one allocation of two that are in different arms of a branch.
fn merged_boxes(facts: &Facts) -> Option<Diagnostic> {
    let (nodes, blocks) = (&facts.body.nodes, &facts.body.blocks);
    let leads_to = |from: usize, to: usize| {
        let (mut reached, mut pending) = (FxHashSet::from_iter([from]), vec![from]);
        while let Some(block) = pending.pop() {
            pending.extend(
                blocks[block].successors.iter().filter(|&&next| next > block && reached.insert(next)),
            );
        }
        reached.contains(&to)
    };
    let mut pairs = facts.liveness.0.iter().flat_map(|(&new, live)| live.keys().map(move |&old| (new, old)));
    let (new, old) = pairs.find(|&(new, old)| {
        let (a, b) = (nodes[new].block, nodes[old].block);
        !leads_to(a, b) && !leads_to(b, a) && facts.flow.in_loop[a] && facts.flow.in_loop[b]
    })?;
    Some(
        Diagnostic::new(Code::OtherBackEnd, "under rust-cuda, these two boxes could get one address")
            .at(nodes[new].value, "this is allocated in one arm of a branch")
            .at(nodes[old].value, "while this, from another arm in an earlier round, is still in use")
            .help("allocate both before the loop"),
    )
}
