//! Needs a fully inlined kernel. Guarantees, if it finds no error, the rules that types cannot carry.

mod collectives;
pub mod host_code;
mod host_pointers;
mod live_boxes;

use crate::analysis::Facts;
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::Module;
use crate::prepare::Request;
use warpsafe_abi::MAX_PARAMETER_BYTES;

pub fn run(copy: &Module, request: &Request, facts: &Facts) -> Vec<Diagnostic> {
    let mut errors = host_code::check(copy, request);
    // A call that hides a collective also hides what becomes of its boxes, which would read as more errors.
    let hidden = collectives::check_hidden(copy, request);
    errors.extend(if hidden.is_empty() { collectives::check(copy, request, facts) } else { hidden });
    errors.extend(live_boxes::check(facts));
    errors.extend(host_pointers::check(facts));
    if request.parameter_bytes > MAX_PARAMETER_BYTES as u64 {
        let bytes = request.parameter_bytes;
        let title =
            format!("a kernel's arguments take {bytes} bytes, but a launch holds {MAX_PARAMETER_BYTES}");
        errors.push(
            Diagnostic::new(Code::TooLarge, title).help("put large data in a buffer, and take a `Global`"),
        );
    }
    errors
}
