//! Needs optimised code. Guarantees that a kernel which computes from a shared tile gets the registers
//! to overlap that arithmetic.
//!
//! Left to itself, ptxas keeps a small kernel within 32 registers, so that more warps can hide the wait
//! for global memory. A loop that never waits for it gains more from the registers.

use crate::analysis::{Body, Loop};
use crate::llvm::{Attribute, Kind, Module, Position, Space, Value};
use crate::prepare::MIN_BLOCKS;

/// A loop that carries more has a register tile, and would take too many.
const MAX_CARRIED: usize = 8;
const MIN_SHARED_LOADS: usize = 16;

pub fn relax(module: &Module, entry: Value) {
    let body = Body::new(module, entry);
    let loops = Vec::from_iter(body.loops());
    let is_arithmetic = |found: &&Loop| {
        let values = || found.members.iter().flat_map(|&block| body.block(block).instructions());
        let is_shared_load = |value: &Value| {
            value.kind() == Kind::Load && value.operand(0).ty().space() == Some(Space::Shared)
        };
        let is_plain = |value: Value| match value.kind() {
            Kind::Load | Kind::Store | Kind::Atomic | Kind::Fence => is_shared_load(&value),
            Kind::Call => value.is_pure_call(),
            _ => true,
        };
        values().all(is_plain)
            && values().filter(is_shared_load).count() >= MIN_SHARED_LOADS
            && body.block(found.head).phis().len() <= MAX_CARRIED
    };
    let innermost = loops.iter().filter(|found| !loops.iter().any(|inner| found.is_around(inner)));
    let innermost = Vec::from_iter(innermost);
    if !innermost.is_empty() && innermost.iter().all(is_arithmetic) && !entry.has_attribute(MIN_BLOCKS) {
        entry.add_attribute(Position::Function, Attribute::Text(MIN_BLOCKS, "1"));
    }
}
