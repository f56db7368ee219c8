//! Needs a lowered kernel. Finds the arrays that could not be put in registers.

use crate::diagnostic::{Code, Diagnostic};
use crate::is_fetched;
use crate::llvm::{Kind, Module, Value};
use crate::prepare::Request;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// One warning for each array, at the first line that keeps it in memory.
pub fn local_arrays(module: &Module, request: &Request) -> BTreeSet<Diagnostic> {
    // Formatting has arrays of its own, and a kernel that prints is in no hurry.
    if request.allows_local_memory || !module.calls_to("vprintf").is_empty() {
        return BTreeSet::new();
    }
    let warning = |array: Value| {
        let place = |user: Value| user.frames().into_iter().find(|frame| request.is_users(frame));
        let causes = indexed_uses(array, &mut FxHashSet::default()).into_iter();
        let (user, cause) = causes.min_by_key(|&(user, _)| (place(user).is_none(), place(user)))?;
        // Such as libm's, for the sine of a huge number. The user cannot change it.
        if place(user).is_some_and(|frame| is_fetched(&frame.directory)) {
            return None;
        }
        let bytes = module.stride_of(array.allocated_type());
        Some(
            Diagnostic::new(Code::LocalArray, format!("an array of {bytes} bytes is kept in local memory"))
                .at(user, cause)
                .note("registers cannot be indexed, and local memory is as far away as global memory")
                .help("index it only in loops of a fixed length, or put it in shared memory")
                .help("if this is meant, write `#[kernel(allow_local_memory)]`"),
        )
    };
    module
        .instructions()
        .into_iter()
        .filter(|value| value.kind() == Kind::Alloca)
        .filter_map(warning)
        .collect()
}

/// The accesses to what `start` points to whose positions are not constants, and the calls that lead to such.
fn indexed_uses(start: Value, seen: &mut FxHashSet<(Value, bool)>) -> Vec<(Value, &'static str)> {
    let (mut found, mut pending) = (Vec::new(), vec![(start, false)]);
    while let Some((pointer, varies)) = pending.pop() {
        if !seen.insert((pointer, varies)) {
            continue;
        }
        for user in pointer.users() {
            let is_indexed_inside = |(parameter, argument): (Value, Value)| {
                argument == pointer && !indexed_uses(parameter, seen).is_empty()
            };
            match user.kind() {
                Kind::SpaceCast => pending.push((user, varies)),
                Kind::Offset => {
                    pending.push((user, varies || user.operands()[1..].iter().any(|it| !it.is_constant())))
                }
                Kind::Phi | Kind::Select => pending.push((user, true)),
                Kind::Load | Kind::Store | Kind::Call if varies => {
                    found.push((user, "this position is not a constant"))
                }
                Kind::Call
                    if user.callee().is_function()
                        && user
                            .callee()
                            .parameters()
                            .into_iter()
                            .zip(user.arguments())
                            .any(is_indexed_inside) =>
                {
                    found.push((user, "this function indexes it, and is not inlined"))
                }
                _ => {}
            }
        }
    }
    found
}
