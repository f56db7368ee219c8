//! Needs a fully inlined kernel. Guarantees, if it finds no error, the rules that types cannot carry.

mod collectives;
mod features;
mod foreign;
pub mod host_code;
mod host_pointers;
mod limits;
mod live_boxes;
mod local_atomics;

use crate::analysis::Facts;
use crate::diagnostic::Diagnostic;
use crate::llvm::Module;
use crate::prepare::Request;

pub fn run(copy: &Module, request: &Request, facts: &Facts) -> Vec<Diagnostic> {
    let mut errors = host_code::check(copy, request);
    // A call that hides a collective also hides what becomes of its boxes, which would read as more errors.
    let hidden = collectives::check_hidden(copy, request);
    errors.extend(if hidden.is_empty() { collectives::check(copy, request, facts) } else { hidden });
    errors.extend(live_boxes::check(facts));
    errors.extend(local_atomics::check(facts));
    errors.extend(host_pointers::check(facts));
    errors.extend(limits::check(copy, request, facts));
    errors.extend(features::check(copy, request, facts));
    errors.extend(request.is_foreign.then(|| foreign::check(facts)).into_iter().flatten());
    errors
}
