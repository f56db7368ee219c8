//! Needs optimised code. Guarantees that a grid-stride loop, which most threads go round once, costs
//! little more than its body.

use crate::analysis::Body;
use crate::llvm::{Bitwise, Builder, Kind, Module, Value};
use crate::prepare::own_assembly;
use std::iter::successors;

/// It never loads, since no block has such a number.
const IDLE_LOAD: &str = "{ .reg .pred p; .reg .b32 n; mov.u32 n, %ctaid.x; setp.lt.s32 p, n, 0; \
    @p ld.volatile.global.b32 n, [$0]; }";

pub fn run(module: &Module, entry: Value) {
    let body = Body::new(module, entry);
    let loops = Vec::from_iter(body.loops());
    let is_stride = |next: &Value| next.operands().into_iter().any(|step| is_multiple(step, "nctaid"));
    let mut strided = loops.iter().filter(|found| found.counters.iter().any(is_stride));
    let has_inner_loop = strided.any(|found| loops.iter().any(|inner| found.is_around(inner)));
    // ptxas finds a thread's position with one instruction, but only if it is written as a sum.
    let is_position = |value: &Value| {
        value.is_sum_of_bits()
            && value.operands().into_iter().any(|part| is_multiple(part, "ctaid"))
            && !value.operand(1).is_constant()
    };
    body.nodes.iter().map(|node| node.value).filter(is_position).for_each(add_in_ptx);
    // On sm_90, ptxas loads a descriptor of global memory ahead of all accesses. If threads may have parted
    // by then, it moves it to uniform registers again for each one.
    if has_inner_loop {
        let start = Builder::before(entry.blocks()[0].terminator());
        own_assembly(&start, module.void(), IDLE_LOAD, "l", &[module.integer(64).zero()], true);
    }
}

/// Whether it has 64 bits, and comes from the special `register` by scaling.
fn is_multiple(value: Value, register: &str) -> bool {
    let is_scaled = |value: &Value| {
        matches!(value.kind(), Kind::Bitwise(Bitwise::ShiftLeft | Bitwise::Resize) | Kind::Multiply)
    };
    let source =
        successors(Some(value), |value| is_scaled(value).then(|| value.operand(0))).last().unwrap_or(value);
    value.ty().integer_bits() == Some(64)
        && source.kind() == Kind::Call
        && source.callee().name() == format!("llvm.nvvm.read.ptx.sreg.{register}.x")
}

fn add_in_ptx(sum: Value) {
    let builder = Builder::before(sum);
    sum.replace_uses(own_assembly(
        &builder,
        sum.ty(),
        "add.s64 $0, $1, $2;",
        "=l,l,l",
        &sum.operands(),
        false,
    ));
}
