//! Needs a kernel that asked for fast math. Lets LLVM fuse and approximate its arithmetic.
//!
//! NaNs and infinities keep their meaning: assuming them away would make safe code undefined.

use crate::llvm::{Attribute, Module, Position};
use llvm_sys::{LLVMFastMathAllowContract, LLVMFastMathAllowReciprocal, LLVMFastMathApproxFunc};

pub fn allow(module: &Module) {
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        function.add_attribute(
            Position::Function,
            Attribute::Text("denormal-fp-math-f32", "preserve-sign,preserve-sign"),
        );
    }
    for value in module.instructions() {
        match value.ty().float_bits() {
            Some(32) => {
                value.allow(LLVMFastMathAllowContract | LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc)
            }
            Some(_) => value.allow(LLVMFastMathAllowContract),
            None => {}
        }
    }
}
