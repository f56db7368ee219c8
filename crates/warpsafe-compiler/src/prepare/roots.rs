//! Needs code that no pass has tidied. Guarantees that a square root stays under the `if` that guards it.
//!
//! LLVM takes one to be cheap, and runs it first to save the branch. For a negative number, which is what
//! such a guard keeps out, it is a long subroutine.

use crate::llvm::{Builder, Module, Value};
use warpsafe_abi::marker::Marker;

const NAMES: [(&str, &str); 2] =
    [("llvm.sqrt.f32", Marker::RootF32.symbol()), ("llvm.sqrt.f64", Marker::RootF64.symbol())];

pub fn hide(module: &Module) {
    NAMES.iter().for_each(|(intrinsic, marker)| redirect(module, intrinsic, marker, |_| true));
}

/// Gives LLVM back the roots of the numbers that `is_wanted`.
pub fn reveal(module: &Module, is_wanted: fn(Value) -> bool) {
    NAMES.iter().for_each(|(intrinsic, marker)| redirect(module, marker, intrinsic, is_wanted));
}

fn redirect(module: &Module, from: &str, to: &str, is_wanted: fn(Value) -> bool) {
    for call in module.calls_to(from).into_iter().filter(|call| is_wanted(call.operand(0))) {
        let function = module.declare(to, call.callee().signature());
        call.replace_uses(Builder::before(call).call(function, &call.arguments()));
        call.erase();
    }
}
