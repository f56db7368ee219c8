//! Makes instructions.

use super::{Block, Kind, Type, Value};
use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use llvm_sys::prelude::*;
use std::ffi::c_char;

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder(LLVMBuilderRef);

impl Builder {
    fn new(near: Value) -> Self {
        Self(unsafe { LLVMCreateBuilderInContext(near.ty().context()) })
    }

    /// Inserts before `instruction`, at its place in the source.
    pub fn before(instruction: Value) -> Self {
        let builder = Self::new(instruction);
        unsafe {
            LLVMPositionBuilderBefore(builder.0, instruction.0);
            LLVMSetCurrentDebugLocation2(builder.0, LLVMInstructionGetDebugLoc(instruction.0));
        }
        builder
    }

    /// Inserts in a new block at the end of `function`.
    pub fn in_new_block(function: Value) -> Self {
        let builder = Self::new(function);
        unsafe {
            let block = LLVMAppendBasicBlockInContext(function.ty().context(), function.0, UNNAMED);
            LLVMPositionBuilderAtEnd(builder.0, block);
        }
        builder
    }

    pub fn block(&self) -> Block {
        Block(unsafe { LLVMGetInsertBlock(self.0) })
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        self.call_as(function.signature(), function, arguments)
    }

    pub fn call_as(&self, signature: Type, callee: Value, arguments: &[Value]) -> Value {
        let (first, count) = (arguments.as_ptr() as _, arguments.len() as u32);
        Value(unsafe { LLVMBuildCall2(self.0, signature.0, callee.0, first, count, UNNAMED) })
    }

    pub fn load(&self, ty: Type, pointer: Value, align: u32) -> Value {
        let load = unsafe { LLVMBuildLoad2(self.0, ty.0, pointer.0, UNNAMED) };
        unsafe { LLVMSetAlignment(load, align) };
        Value(load)
    }

    pub fn store(&self, value: Value, pointer: Value, align: u32) {
        unsafe { LLVMSetAlignment(LLVMBuildStore(self.0, value.0, pointer.0), align) }
    }

    /// `pointer`, moved on by `count` elements of type `ty`.
    pub fn offset(&self, ty: Type, pointer: Value, mut count: Value) -> Value {
        Value(unsafe { LLVMBuildGEP2(self.0, ty.0, pointer.0, &mut count.0, 1, UNNAMED) })
    }

    pub fn field(&self, structure: Value, index: usize) -> Value {
        Value(unsafe { LLVMBuildExtractValue(self.0, structure.0, index as u32, UNNAMED) })
    }

    pub fn cast_space(&self, pointer: Value, ty: Type) -> Value {
        Value(unsafe { LLVMBuildAddrSpaceCast(self.0, pointer.0, ty.0, UNNAMED) })
    }

    pub fn copy(&self, instruction: Value) -> Value {
        let copy = unsafe { LLVMInstructionClone(instruction.0) };
        unsafe { LLVMInsertIntoBuilder(self.0, copy) };
        Value(copy)
    }

    pub fn copy_with(&self, instruction: Value, operands: Vec<Value>) -> Value {
        let copy = self.copy(instruction);
        operands.into_iter().enumerate().for_each(|(index, operand)| copy.set_operand(index, operand));
        copy
    }

    /// The comparison or the arithmetic of `operation`, on other integers.
    pub fn repeat(&self, operation: Value, a: Value, b: Value) -> Value {
        Value(unsafe {
            match operation.kind() {
                Kind::Compare => LLVMBuildICmp(self.0, LLVMGetICmpPredicate(operation.0), a.0, b.0, UNNAMED),
                _ => LLVMBuildBinOp(self.0, LLVMGetInstructionOpcode(operation.0), a.0, b.0, UNNAMED),
            }
        })
    }

    pub fn is_below(&self, a: Value, b: Value) -> Value {
        Value(unsafe { LLVMBuildICmp(self.0, llvm_sys::LLVMIntPredicate::LLVMIntULT, a.0, b.0, UNNAMED) })
    }

    /// Truncates an integer, or extends it with zeros.
    pub fn resize(&self, integer: Value, ty: Type) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.0, integer.0, ty.0, 0, UNNAMED) })
    }

    pub fn to_float(&self, unsigned: Value, ty: Type) -> Value {
        Value(unsafe { LLVMBuildUIToFP(self.0, unsigned.0, ty.0, UNNAMED) })
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(unsafe { LLVMBuildSelect(self.0, condition.0, then.0, otherwise.0, UNNAMED) })
    }

    pub fn multiply(&self, a: Value, b: Value) -> Value {
        Value(unsafe { LLVMBuildMul(self.0, a.0, b.0, UNNAMED) })
    }

    pub fn not(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildNot(self.0, value.0, UNNAMED) })
    }

    pub fn phi(&self, ty: Type, inputs: impl IntoIterator<Item = (Value, Block)>) -> Value {
        let phi = unsafe { LLVMBuildPhi(self.0, ty.0, UNNAMED) };
        for (mut value, mut from) in inputs {
            unsafe { LLVMAddIncoming(phi, &mut value.0, &mut from.0, 1) };
        }
        Value(phi)
    }

    /// As [`Block::fork`].
    pub fn fork(&self, condition: Value, [on_false, on_true]: [Block; 2]) {
        unsafe { LLVMBuildCondBr(self.0, condition.0, on_true.0, on_false.0) };
    }

    pub fn return_nothing(&self) {
        unsafe { LLVMBuildRetVoid(self.0) };
    }

    pub fn unreachable(&self) {
        unsafe { LLVMBuildUnreachable(self.0) };
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}
