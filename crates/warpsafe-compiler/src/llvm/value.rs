//! Values, blocks and types.

use super::{Linkage, borrowed, list};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMOpcode, LLVMTypeKind, LLVMVisibility};
use std::ptr::null_mut;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block(pub(super) LLVMBasicBlockRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

/// NVPTX's address spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic = 0,
    Global = 1,
    Shared = 3,
    Local = 5,
}

/// The instructions that our passes tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Alloca,
    Load,
    Store,
    /// A read-modify-write or a compare-and-swap.
    Atomic,
    Fence,
    Call,
    Phi,
    Select,
    Offset,
    Compare,
    Add,
    Subtract,
    Bitwise(Bitwise),
    Multiply,
    /// An unsigned quotient.
    Divide,
    /// An unsigned remainder.
    Remainder,
    /// A remainder of floats or a conversion to or from one, with LLVM's name for it.
    Float(&'static str),
    PointerToInteger,
    SpaceCast,
    Unreachable,
    /// Any other instruction that ends a block.
    Terminator,
    Other,
    NotAnInstruction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bitwise {
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    /// Truncation, or extension with zeros.
    Resize,
}

macro_rules! tests {
    ($($name:ident = $test:ident;)*) => {$(
        pub fn $name(self) -> bool {
            !unsafe { $test(self.0) }.is_null()
        }
    )*};
}

impl Value {
    pub(super) fn new(value: LLVMValueRef) -> Option<Self> {
        (!value.is_null()).then_some(Self(value))
    }

    pub(super) fn all(values: Vec<LLVMValueRef>) -> Vec<Self> {
        values.into_iter().map(Self).collect()
    }

    tests! {
        is_instruction = LLVMIsAInstruction;
        is_function = LLVMIsAFunction;
        is_variable = LLVMIsAGlobalVariable;
        is_alias = LLVMIsAGlobalAlias;
        is_constant = LLVMIsAConstant;
        is_expression = LLVMIsAConstantExpr;
        is_argument = LLVMIsAArgument;
    }

    pub fn kind(self) -> Kind {
        use LLVMOpcode::*;
        if !self.is_instruction() {
            return Kind::NotAnInstruction;
        }
        // Before LLVM 23, a branch has an opcode that the bindings' enum lacks.
        if !unsafe { LLVMIsATerminatorInst(self.0) }.is_null() {
            return match unsafe {
                (LLVMIsAUnreachableInst(self.0).is_null(), LLVMIsAInvokeInst(self.0).is_null())
            } {
                (false, _) => Kind::Unreachable,
                (_, false) => Kind::Call,
                _ => Kind::Terminator,
            };
        }
        match unsafe { LLVMGetInstructionOpcode(self.0) } {
            LLVMAlloca => Kind::Alloca,
            LLVMLoad => Kind::Load,
            LLVMStore => Kind::Store,
            LLVMAtomicRMW | LLVMAtomicCmpXchg => Kind::Atomic,
            LLVMFence => Kind::Fence,
            LLVMCall => Kind::Call,
            LLVMPHI => Kind::Phi,
            LLVMSelect => Kind::Select,
            LLVMGetElementPtr => Kind::Offset,
            LLVMICmp | LLVMFCmp => Kind::Compare,
            LLVMSub => Kind::Subtract,
            LLVMMul => Kind::Multiply,
            LLVMUDiv => Kind::Divide,
            LLVMURem => Kind::Remainder,
            LLVMAdd => Kind::Add,
            LLVMAnd => Kind::Bitwise(Bitwise::And),
            LLVMOr => Kind::Bitwise(Bitwise::Or),
            LLVMXor => Kind::Bitwise(Bitwise::Xor),
            LLVMShl => Kind::Bitwise(Bitwise::ShiftLeft),
            LLVMLShr => Kind::Bitwise(Bitwise::ShiftRight),
            LLVMZExt | LLVMTrunc => Kind::Bitwise(Bitwise::Resize),
            LLVMFRem => Kind::Float("frem"),
            LLVMUIToFP => Kind::Float("uitofp"),
            LLVMSIToFP => Kind::Float("sitofp"),
            LLVMFPToUI => Kind::Float("fptoui"),
            LLVMFPToSI => Kind::Float("fptosi"),
            LLVMPtrToInt => Kind::PointerToInteger,
            LLVMAddrSpaceCast => Kind::SpaceCast,
            _ => Kind::Other,
        }
    }

    pub fn name(self) -> String {
        let mut len = 0;
        String::from_utf8_lossy(unsafe { borrowed(LLVMGetValueName2(self.0, &mut len), len) }).into_owned()
    }

    /// The Rust path of a symbol, or its C name.
    pub fn path(self) -> String {
        format!("{:#}", rustc_demangle::demangle(&self.name()))
    }

    pub fn rename(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn ty(self) -> Type {
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    /// Of an instruction or a constant. A call's last operand is its callee.
    pub fn operands(self) -> Vec<Value> {
        (0..unsafe { LLVMGetNumOperands(self.0) } as usize).map(|index| self.operand(index)).collect()
    }

    pub fn operand(self, index: usize) -> Value {
        Self(unsafe { LLVMGetOperand(self.0, index as u32) })
    }

    pub fn set_operand(self, index: usize, value: Value) {
        unsafe { LLVMSetOperand(self.0, index as u32, value.0) }
    }

    pub fn users(self) -> Vec<Value> {
        let uses = list(unsafe { LLVMGetFirstUse(self.0) }, LLVMGetNextUse);
        uses.into_iter().map(|used| Self(unsafe { LLVMGetUser(used) })).collect()
    }

    pub fn replace_uses(self, new: Value) {
        unsafe { LLVMReplaceAllUsesWith(self.0, new.0) }
    }

    /// Removes an instruction, a function or a variable that has no uses.
    pub fn erase(self) {
        match (self.is_function(), self.is_variable()) {
            (true, _) => unsafe { LLVMDeleteFunction(self.0) },
            (_, true) => unsafe { LLVMDeleteGlobal(self.0) },
            _ => unsafe { LLVMInstructionEraseFromParent(self.0) },
        }
    }

    /// The value of a constant integer of up to 64 bits.
    pub fn integer(self) -> Option<u64> {
        let fits = !unsafe { LLVMIsAConstantInt(self.0) }.is_null() && self.ty().integer_bits() <= Some(64);
        fits.then(|| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    /// The contents of a constant array of bytes.
    pub fn bytes(self) -> Option<Vec<u8>> {
        let is_data = !unsafe { LLVMIsAConstantDataArray(self.0) }.is_null();
        let mut len = 0;
        (is_data && unsafe { LLVMIsConstantString(self.0) } != 0)
            .then(|| unsafe { borrowed(LLVMGetAsString(self.0, &mut len), len) }.to_vec())
    }

    /// The template, if this is inline assembly.
    pub fn assembly(self) -> Option<String> {
        let mut len = 0;
        let assembly = Self::new(unsafe { LLVMIsAInlineAsm(self.0) })?;
        Some(
            String::from_utf8_lossy(unsafe {
                borrowed(LLVMGetInlineAsmAsmString(assembly.0, &mut len), len)
            })
            .into(),
        )
    }
}

/// Functions, variables and aliases.
impl Value {
    pub fn is_declaration(self) -> bool {
        unsafe { LLVMIsDeclaration(self.0) != 0 }
    }

    pub fn linkage(self) -> Linkage {
        unsafe { LLVMGetLinkage(self.0) }
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    pub fn set_linkage(self, linkage: Linkage) {
        unsafe { LLVMSetLinkage(self.0, linkage) }
    }

    /// Removes what only an ELF file has a use for.
    pub fn clear_placement(self) {
        unsafe {
            LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility);
            LLVMSetSection(self.0, c"".as_ptr());
            llvm_sys::comdat::LLVMSetComdat(self.0, null_mut());
        }
    }

    pub fn initializer(self) -> Option<Value> {
        Self::new(unsafe { LLVMGetInitializer(self.0) })
    }

    pub fn is_immutable(self) -> bool {
        unsafe { LLVMIsGlobalConstant(self.0) != 0 && LLVMIsThreadLocal(self.0) == 0 }
    }

    pub fn signature(self) -> Type {
        Type(unsafe { LLVMGlobalGetValueType(self.0) })
    }

    pub fn parameters(self) -> Vec<Value> {
        Self::all(list(unsafe { LLVMGetFirstParam(self.0) }, LLVMGetNextParam))
    }

    pub fn blocks(self) -> Vec<Block> {
        list(unsafe { LLVMGetFirstBasicBlock(self.0) }, LLVMGetNextBasicBlock)
            .into_iter()
            .map(Block)
            .collect()
    }

    pub fn instructions(self) -> Vec<Value> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// Whether this function keeps any local variable in memory.
    pub fn has_variables(self) -> bool {
        self.blocks()
            .first()
            .is_some_and(|entry| entry.instructions().iter().any(|value| value.kind() == Kind::Alloca))
    }

    /// The instructions that call this function.
    pub fn calls(self) -> Vec<Value> {
        self.users().into_iter().filter(|user| user.kind() == Kind::Call && user.callee() == self).collect()
    }

    pub fn remove_personality(self) {
        unsafe { LLVMSetPersonalityFn(self.0, null_mut()) }
    }

    pub fn make_kernel(self) {
        unsafe { LLVMSetFunctionCallConv(self.0, llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv as u32) }
    }

    pub fn is_kernel(self) -> bool {
        unsafe { LLVMGetFunctionCallConv(self.0) == llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv as u32 }
    }

    /// For a function or a call.
    pub fn use_c_convention(self) {
        let set = if self.is_function() { LLVMSetFunctionCallConv } else { LLVMSetInstructionCallConv };
        unsafe { set(self.0, llvm_sys::LLVMCallConv::LLVMCCallConv as u32) }
    }
}

impl Block {
    pub fn instructions(self) -> Vec<Value> {
        Value::all(list(unsafe { LLVMGetFirstInstruction(self.0) }, LLVMGetNextInstruction))
    }

    pub fn terminator(self) -> Value {
        Value(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }

    pub fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..unsafe { LLVMGetNumSuccessors(end) })
            .map(|index| Self(unsafe { LLVMGetSuccessor(end, index) }))
            .collect()
    }
}

impl Type {
    pub(super) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetTypeContext(self.0) }
    }

    fn kind(self) -> LLVMTypeKind {
        unsafe { LLVMGetTypeKind(self.0) }
    }

    pub fn integer_bits(self) -> Option<u32> {
        (self.kind() == LLVMTypeKind::LLVMIntegerTypeKind).then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    pub fn float_bits(self) -> Option<u32> {
        match self.kind() {
            LLVMTypeKind::LLVMFloatTypeKind => Some(32),
            LLVMTypeKind::LLVMDoubleTypeKind => Some(64),
            _ => None,
        }
    }

    /// The address space, if this is a pointer.
    pub fn space(self) -> Option<Space> {
        let is_pointer = self.kind() == LLVMTypeKind::LLVMPointerTypeKind;
        let number = is_pointer.then(|| unsafe { LLVMGetPointerAddressSpace(self.0) })?;
        [Space::Generic, Space::Global, Space::Shared, Space::Local]
            .into_iter()
            .find(|&space| space as u32 == number)
    }

    pub fn function(self, parameters: &[Type]) -> Type {
        Self(unsafe { LLVMFunctionType(self.0, parameters.as_ptr() as _, parameters.len() as u32, 0) })
    }

    pub fn array(self, len: u64) -> Type {
        Self(unsafe { LLVMArrayType2(self.0, len) })
    }

    pub fn vector(self, len: u32) -> Type {
        Self(unsafe { LLVMVectorType(self.0, len) })
    }

    pub fn constant(self, value: u64) -> Value {
        Value(unsafe { LLVMConstInt(self.0, value, 0) })
    }

    pub fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    /// Inline assembly with this signature.
    pub fn assembly(self, template: &str, constraints: &str, volatile: bool) -> Value {
        let dialect = llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let (text, rules) = (template.as_ptr().cast(), constraints.as_ptr().cast());
        Value(unsafe {
            LLVMGetInlineAsm(
                self.0,
                text,
                template.len(),
                rules,
                constraints.len(),
                volatile.into(),
                0,
                dialect,
                0,
            )
        })
    }
}
