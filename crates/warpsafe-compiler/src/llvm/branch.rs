//! Branches, phis, and the edges between blocks.

use super::{Block, Builder, Kind, Value};
use llvm_sys::core::*;

impl Block {
    pub fn predecessors(self) -> Vec<Block> {
        Value(unsafe { LLVMBasicBlockAsValue(self.0) }).users().into_iter().map(Value::block).collect()
    }

    pub fn phis(self) -> Vec<Value> {
        self.instructions().into_iter().take_while(|value| value.kind() == Kind::Phi).collect()
    }

    /// If it ends in a two-way branch: the condition, then the block for `false` and that for `true`.
    pub fn fork(self) -> Option<(Value, [Block; 2])> {
        let ([on_true, on_false], end) = (self.successors().try_into().ok()?, self.terminator());
        let is_branch = end.kind() == Kind::Terminator && unsafe { LLVMIsASwitchInst(end.0) }.is_null();
        (is_branch && on_true != on_false)
            .then(|| (Value(unsafe { LLVMGetCondition(end.0) }), [on_false, on_true]))
    }

    /// Has its [`fork`](Self::fork) go this way. The phis of the targets are the caller's to mend.
    pub fn set_fork(self, condition: Value, [on_false, on_true]: [Block; 2]) {
        let end = self.terminator().0;
        unsafe {
            LLVMSetCondition(end, condition.0);
            LLVMSetSuccessor(end, 0, on_true.0);
            LLVMSetSuccessor(end, 1, on_false.0);
        }
    }

    /// Erases it, and has its predecessors go to `other`, which must have no phis.
    pub fn replace_with(self, other: Block) {
        unsafe {
            LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(self.0), LLVMBasicBlockAsValue(other.0));
            LLVMDeleteBasicBlock(self.0);
        }
    }

    /// Tells its phis that the edge from `old` now comes from `new`.
    pub fn replace_predecessor(self, old: Block, new: Block) {
        for phi in self.phis() {
            let from = |index| Some(phi.incoming_block(index)).filter(|&from| from != old).unwrap_or(new);
            let inputs = phi.operands().into_iter().enumerate().map(|(index, value)| (value, from(index)));
            phi.replace_uses(Builder::before(phi).phi(phi.ty(), inputs));
            phi.erase();
        }
    }
}

impl Value {
    /// The block that a phi's operand comes from.
    pub fn incoming_block(self, index: usize) -> Block {
        Block(unsafe { LLVMGetIncomingBlock(self.0, index as u32) })
    }

    /// What a phi is when control comes from `block`.
    pub fn incoming_from(self, block: Block) -> Value {
        let index = (0..self.operands().len()).find(|&index| self.incoming_block(index) == block);
        self.operand(index.expect("it is a predecessor"))
    }
}
