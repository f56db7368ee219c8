//! What only instructions have.

use super::{Block, Kind, Type, Value};
use llvm_sys::LLVMAtomicOrdering;
use llvm_sys::core::*;

impl Value {
    pub fn block(self) -> Block {
        Block(unsafe { LLVMGetInstructionParent(self.0) })
    }

    pub fn function(self) -> Value {
        Self(unsafe { LLVMGetBasicBlockParent(self.block().0) })
    }

    pub fn callee(self) -> Value {
        Self(unsafe { LLVMGetCalledValue(self.0) })
    }

    pub fn arguments(self) -> Vec<Value> {
        (0..unsafe { LLVMGetNumArgOperands(self.0) } as usize).map(|index| self.operand(index)).collect()
    }

    /// The block that a phi's operand comes from.
    pub fn incoming_block(self, index: usize) -> Block {
        Block(unsafe { LLVMGetIncomingBlock(self.0, index as u32) })
    }

    /// The pointer, the type and the count, if this steps a pointer by a 64-bit count of elements.
    pub fn step(self) -> Option<(Value, Type, Value)> {
        let element =
            (self.kind() == Kind::Offset).then(|| Type(unsafe { LLVMGetGEPSourceElementType(self.0) }))?;
        let [from, count] = self.operands()[..] else { return None };
        (count.ty().integer_bits() == Some(64)).then_some((from, element, count))
    }

    /// The pointer that this is a constant number of bytes from. InstCombine writes all such in bytes.
    pub fn constant_step(self) -> Option<(Value, u64)> {
        let (from, _, count) = self.step().filter(|(_, element, _)| element.integer_bits() == Some(8))?;
        Some((from, count.integer()?))
    }

    /// Of a comparison of integers.
    pub fn is_signed(self) -> bool {
        use llvm_sys::LLVMIntPredicate::*;
        matches!(unsafe { LLVMGetICmpPredicate(self.0) }, LLVMIntSGT | LLVMIntSGE | LLVMIntSLT | LLVMIntSLE)
    }

    /// `true` for `==`, `false` for `!=`, and `None` for any other comparison.
    pub fn tests_equality(self) -> Option<bool> {
        match unsafe { LLVMGetICmpPredicate(self.0) } {
            llvm_sys::LLVMIntPredicate::LLVMIntEQ => Some(true),
            llvm_sys::LLVMIntPredicate::LLVMIntNE => Some(false),
            _ => None,
        }
    }

    pub fn allocated_type(self) -> Type {
        Type(unsafe { LLVMGetAllocatedType(self.0) })
    }

    /// Of an offset.
    pub fn is_in_bounds(self) -> bool {
        unsafe { LLVMIsInBounds(self.0) != 0 }
    }

    /// For an ordering of an integer against `constant`: the least value that is on the upper side.
    pub fn splits_at(self, constant: u64) -> Option<u64> {
        use llvm_sys::LLVMIntPredicate::*;
        match unsafe { LLVMGetICmpPredicate(self.0) } {
            LLVMIntULT | LLVMIntUGE | LLVMIntSLT | LLVMIntSGE => Some(constant),
            LLVMIntUGT | LLVMIntULE | LLVMIntSGT | LLVMIntSLE => Some(constant.wrapping_add(1)),
            _ => None,
        }
    }

    /// The constant that the branch into this instruction's block has found `index` to be below.
    pub fn checked_bound(self, index: Value) -> Option<u64> {
        let [branch] = Self(unsafe { LLVMBasicBlockAsValue(self.block().0) }).users()[..] else {
            return None;
        };
        let is_taken = branch.operands().len() == 3 && branch.block().successors()[0] == self.block();
        let test = is_taken
            .then(|| branch.operand(0))
            .filter(|test| test.kind() == Kind::Compare && test.operand(0) == index)?;
        let bound = test.operand(1).integer()?;
        (unsafe { LLVMGetICmpPredicate(test.0) } == llvm_sys::LLVMIntPredicate::LLVMIntULT).then_some(bound)
    }

    /// PTX's name and type letter for what a read-modify-write does.
    pub fn atomic_update(self) -> Option<&'static str> {
        use llvm_sys::LLVMAtomicRMWBinOp::*;
        Some(match unsafe { LLVMGetAtomicRMWBinOp(Self::new(LLVMIsAAtomicRMWInst(self.0))?.0) } {
            LLVMAtomicRMWBinOpXchg => "exch.b",
            LLVMAtomicRMWBinOpAdd => "add.u",
            LLVMAtomicRMWBinOpAnd => "and.b",
            LLVMAtomicRMWBinOpOr => "or.b",
            LLVMAtomicRMWBinOpXor => "xor.b",
            LLVMAtomicRMWBinOpMax => "max.s",
            LLVMAtomicRMWBinOpMin => "min.s",
            LLVMAtomicRMWBinOpUMax => "max.u",
            LLVMAtomicRMWBinOpUMin => "min.u",
            _ => return None,
        })
    }

    /// Of a load or a store.
    pub fn is_atomic(self) -> bool {
        unsafe { LLVMGetOrdering(self.0) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic }
    }

    pub fn is_volatile(self) -> bool {
        unsafe { LLVMGetVolatile(self.0) != 0 }
    }

    /// Sets the fast-math flags, if this is an instruction that has them.
    pub fn allow(self, flags: llvm_sys::LLVMFastMathFlags) {
        if unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0 {
            unsafe { LLVMSetFastMathFlags(self.0, flags) }
        }
    }

    pub fn clear_volatile(self) {
        unsafe { LLVMSetVolatile(self.0, 0) }
    }

    /// Narrows an atomic or a fence to the scope that NVPTX calls `name`.
    pub fn set_scope(self, name: &str) {
        unsafe {
            let scope = LLVMGetSyncScopeID(self.ty().context(), name.as_ptr().cast(), name.len());
            LLVMSetAtomicSyncScopeID(self.0, scope);
        }
    }
}
