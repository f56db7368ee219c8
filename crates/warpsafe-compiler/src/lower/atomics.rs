//! Needs inlined code. Guarantees that atomics and fences cover the device, or only the block where
//! the source says so, and not the whole system.

use crate::llvm::{Kind, Module, Value};
use warpsafe_abi::marker::Marker;
use warpsafe_abi::symbol;

pub fn narrow_scopes(module: &Module) {
    let block_scope = module.function(Marker::BlockScope.symbol());
    let scope = |pointer: Value| match pointer.kind() == Kind::Call && Some(pointer.callee()) == block_scope {
        true => "block",
        false => "device",
    };
    // A report is for the host to read.
    let functions = module.functions().into_iter().filter(|function| function.name() != symbol!(report));
    for value in functions.flat_map(Value::instructions) {
        match value.kind() {
            Kind::Fence => value.set_scope("device"),
            Kind::Atomic => value.set_scope(scope(value.operand(0))),
            Kind::Load if value.is_atomic() => value.set_scope(scope(value.operand(0))),
            Kind::Store if value.is_atomic() => value.set_scope(scope(value.operand(1))),
            _ => {}
        }
    }
}
