//! Needs a fully inlined kernel. Guarantees, if it finds no error, the rules that types cannot carry.

mod collectives;
pub mod host_code;
mod host_pointers;
mod live_boxes;
mod local_atomics;

use crate::analysis::{Facts, Node};
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::{Frame, Module};
use crate::prepare::Request;
use warpsafe_abi::MAX_PARAMETER_BYTES;

pub fn run(copy: &Module, request: &Request, facts: &Facts) -> Vec<Diagnostic> {
    let mut errors = host_code::check(copy, request);
    // A call that hides a collective also hides what becomes of its boxes, which would read as more errors.
    let hidden = collectives::check_hidden(copy, request);
    errors.extend(if hidden.is_empty() { collectives::check(copy, request, facts) } else { hidden });
    errors.extend(live_boxes::check(facts));
    errors.extend(local_atomics::check(facts));
    errors.extend(host_pointers::check(facts));
    if request.parameter_bytes > MAX_PARAMETER_BYTES as u64 {
        let bytes = request.parameter_bytes;
        let title =
            format!("a kernel's arguments take {bytes} bytes, but a launch holds {MAX_PARAMETER_BYTES}");
        errors.push(
            Diagnostic::new(Code::TooLarge, title)
                .at_frames(first_line(request, facts), "in this kernel")
                .help("put large data in a buffer, and take a `Global`"),
        );
    }
    errors
}

/// The first of the kernel's own lines that does anything.
fn first_line(request: &Request, facts: &Facts) -> Vec<Frame> {
    let outermost = |node: &Node| node.value.frames().into_iter().rfind(|frame| request.is_users(frame));
    facts.body.nodes.iter().filter_map(outermost).min().into_iter().collect()
}
