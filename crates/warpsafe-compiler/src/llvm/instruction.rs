//! What only instructions have.

use super::{Bitwise, Block, Kind, Position, Type, Value};
use llvm_sys::LLVMAtomicOrdering;
use llvm_sys::LLVMOpcode::{LLVMAShr, LLVMFAdd, LLVMFMul, LLVMFSub};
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

    /// Whether it is an `or` of numbers that have no bit in common, and so their sum.
    pub fn is_sum_of_bits(self) -> bool {
        self.kind() == Kind::Bitwise(Bitwise::Or) && unsafe { LLVMGetIsDisjoint(self.0) != 0 }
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
        let [from] = self.block().predecessors()[..] else { return None };
        let (test, _) = from.fork().filter(|&(test, [_, on_true])| {
            on_true == self.block() && test.kind() == Kind::Compare && test.operand(0) == index
        })?;
        let bound = test.operand(1).integer()?;
        (unsafe { LLVMGetICmpPredicate(test.0) } == llvm_sys::LLVMIntPredicate::LLVMIntULT).then_some(bound)
    }

    /// Whether both compare the same integers, and one is true just where the other is false.
    pub fn is_opposite_of(self, other: Value) -> bool {
        use llvm_sys::LLVMIntPredicate::*;
        let opposites = [[LLVMIntEQ, LLVMIntNE], [LLVMIntULT, LLVMIntUGE], [LLVMIntUGT, LLVMIntULE]];
        let signed = [[LLVMIntSLT, LLVMIntSGE], [LLVMIntSGT, LLVMIntSLE]];
        let predicate = |test: Value| {
            Self::new(unsafe { LLVMIsAICmpInst(test.0) }).map(|test| unsafe { LLVMGetICmpPredicate(test.0) })
        };
        let (Some(a), Some(b)) = (predicate(self), predicate(other)) else { return false };
        let is_pair = |pair: &[_; 2]| *pair == [a, b] || *pair == [b, a];
        self.operands() == other.operands() && opposites.iter().chain(&signed).any(is_pair)
    }

    /// If this extends a flag: the flag, and the number that it gives when set.
    pub fn flag_as_number(self) -> Option<(Value, u64)> {
        let number = match unsafe { (LLVMIsAZExtInst(self.0).is_null(), LLVMIsASExtInst(self.0).is_null()) } {
            (false, _) => 1,
            (_, false) => u64::MAX >> 64_u32.checked_sub(self.ty().integer_bits()?)?,
            _ => return None,
        };
        (self.operand(0).ty().integer_bits() == Some(1)).then(|| (self.operand(0), number))
    }

    /// Of a call: it has no effect but its result, and needs no other thread.
    pub fn is_pure_call(self) -> bool {
        let callee = Some(self.callee()).filter(|callee| callee.is_function());
        let all = || [self].into_iter().chain(callee);
        all().any(|value| value.number_attribute(Position::Function, "memory") == Some(0))
            && all().any(|value| value.has_attribute("willreturn"))
            && !all().any(|value| value.has_attribute("convergent"))
    }

    /// Whether it may run where the program would not have reached it. The result may be poison there.
    pub fn can_run_early(self) -> bool {
        let is_argument = |pointer: Value| {
            let base = pointer.constant_step().map_or(pointer, |(base, _)| base);
            base.is_argument() && self.function().is_kernel()
        };
        match self.kind() {
            Kind::Call => self.callee().is_function() && self.callee().has_attribute("speculatable"),
            Kind::Divide | Kind::Remainder => self.operand(1).integer().is_some_and(|by| by != 0),
            Kind::Load => is_argument(self.operand(0)),
            Kind::Other => unsafe {
                !(LLVMIsACastInst(self.0).is_null() && LLVMIsAExtractValueInst(self.0).is_null())
                    || matches!(LLVMGetInstructionOpcode(self.0), LLVMFAdd | LLVMFSub | LLVMFMul | LLVMAShr)
            },
            Kind::Float(_) | Kind::Bitwise(_) | Kind::Add | Kind::Subtract | Kind::Multiply => true,
            kind => matches!(kind, Kind::Select | Kind::Offset | Kind::Compare | Kind::PointerToInteger),
        }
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
