//! Needs inlined code with its markers. Guarantees that an `Option` which is made and at once taken
//! apart, as in every `for` loop, leaves no branch behind.

use crate::llvm::{Kind, Module, Value};
use rustc_hash::FxHashSet;
use warpsafe_abi::marker::Marker;

/// LLVM threads jumps only when it does not know that the target is a GPU. It never copies a barrier to do so.
const THREAD_JUMPS: &str = "function(jump-threading,simplifycfg,instcombine<no-verify-fixpoint>)";

/// Each round takes off one of the adaptors around an iterator.
const MAX_ROUNDS: usize = 4;

pub fn dissolve(module: &Module) {
    module.run(THREAD_JUMPS, None);
    for round in 0..MAX_ROUNDS {
        if !answer_null_tests(module) && round > 0 {
            return;
        }
        // Past the test for the end, an iterator's `if at_end { 0 } else { step }` is just `step`.
        module.run("function(instsimplify,sink,correlated-propagation,early-cse)", None);
        module.run(THREAD_JUMPS, None);
    }
}

/// Unoptimised code does not say that a reference is never null. Returns whether it found any test.
fn answer_null_tests(module: &Module) -> bool {
    let markers =
        [Marker::GlobalPointer, Marker::SharedPointer].map(|marker| module.function(marker.symbol()));
    let mut found = false;
    for test in module.instructions().into_iter().filter(|value| value.kind() == Kind::Compare) {
        let (pointer, other) = (test.operand(0), test.operand(1));
        if pointer.ty().space().is_some()
            && other == other.ty().zero()
            && let Some(is_equality) = test.tests_equality()
            && is_never_null(pointer, &markers)
        {
            test.replace_uses(test.ty().constant((!is_equality).into()));
            found = true;
        }
    }
    found
}

fn is_never_null(pointer: Value, markers: &[Option<Value>]) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![pointer]);
    while let Some(value) = pending.pop() {
        match value.kind() {
            _ if !seen.insert(value) || value.is_variable() => {}
            Kind::Offset if value.is_in_bounds() => pending.push(value.operand(0)),
            Kind::Phi => pending.extend(value.operands()),
            Kind::Select => pending.extend(&value.operands()[1..]),
            Kind::Call if markers.contains(&Some(value.callee())) => {}
            Kind::Alloca => {}
            _ => return false,
        }
    }
    true
}
