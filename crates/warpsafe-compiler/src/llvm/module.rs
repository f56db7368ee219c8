//! Contexts and modules.

use super::{Linkage, Machine, Space, Type, Value, c_string, list, take_buffer, take_message};
use llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMStoreSizeOfType};
use llvm_sys::transforms::pass_builder::*;
use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr::null_mut;

pub struct Context(LLVMContextRef);

impl Context {
    pub fn new() -> Self {
        let context = unsafe { LLVMContextCreate() };
        unsafe { LLVMContextSetDiscardValueNames(context, 1) };
        Self(context)
    }

    pub fn empty_module(&self) -> Module<'_> {
        Module(unsafe { LLVMModuleCreateWithNameInContext(c"".as_ptr(), self.0) }, PhantomData)
    }

    /// LLVM ends the process if `bitcode` is not valid.
    pub fn read(&self, bitcode: &[u8]) -> Module<'_> {
        let (buffer, mut module) = (view(bitcode), null_mut());
        assert_eq!(unsafe { LLVMParseBitcodeInContext2(self.0, buffer, &mut module) }, 0);
        unsafe { LLVMDisposeMemoryBuffer(buffer) };
        Module(module, PhantomData)
    }

    /// Reads only the list of symbols. A body is read if and when it is linked.
    pub fn skim<'a>(&'a self, bitcode: &'a [u8]) -> Module<'a> {
        let mut module = null_mut();
        assert_eq!(unsafe { LLVMGetBitcodeModuleInContext2(self.0, view(bitcode), &mut module) }, 0);
        Module(module, PhantomData)
    }
}

fn view(bytes: &[u8]) -> LLVMMemoryBufferRef {
    unsafe { LLVMCreateMemoryBufferWithMemoryRange(bytes.as_ptr().cast(), bytes.len(), c"".as_ptr(), 0) }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { LLVMContextDispose(self.0) }
    }
}

pub struct Module<'a>(pub(super) LLVMModuleRef, PhantomData<&'a Context>);

impl Module<'_> {
    pub(super) fn context(&self) -> LLVMContextRef {
        unsafe { LLVMGetModuleContext(self.0) }
    }

    pub fn functions(&self) -> Vec<Value> {
        Value::all(list(unsafe { LLVMGetFirstFunction(self.0) }, LLVMGetNextFunction))
    }

    pub fn variables(&self) -> Vec<Value> {
        Value::all(list(unsafe { LLVMGetFirstGlobal(self.0) }, LLVMGetNextGlobal))
    }

    pub fn aliases(&self) -> Vec<Value> {
        Value::all(list(unsafe { LLVMGetFirstGlobalAlias(self.0) }, LLVMGetNextGlobalAlias))
    }

    pub fn symbols(&self) -> Vec<Value> {
        [self.functions(), self.variables(), self.aliases()].concat()
    }

    /// Every instruction of every function.
    pub fn instructions(&self) -> Vec<Value> {
        self.functions().into_iter().flat_map(Value::instructions).collect()
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        Value::new(unsafe { LLVMGetNamedFunction(self.0, c_string(name).as_ptr()) })
    }

    /// The calls to the function called `name`.
    pub fn calls_to(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    pub fn add_function(&self, name: &str, signature: Type) -> Value {
        Value(unsafe { LLVMAddFunction(self.0, c_string(name).as_ptr(), signature.0) })
    }

    /// The function called `name`, declared now if need be.
    pub fn declare(&self, name: &str, signature: Type) -> Value {
        self.function(name).unwrap_or_else(|| self.add_function(name, signature))
    }

    /// A pointer to the bytes of `text`.
    pub fn add_text(&self, text: &str) -> Value {
        self.add_constant(Value(unsafe {
            LLVMConstStringInContext2(self.context(), text.as_ptr().cast(), text.len(), 1)
        }))
    }

    fn add_constant(&self, contents: Value) -> Value {
        unsafe {
            let variable = LLVMAddGlobal(self.0, contents.ty().0, c"constant".as_ptr());
            LLVMSetInitializer(variable, contents.0);
            LLVMSetGlobalConstant(variable, 1);
            LLVMSetLinkage(variable, Linkage::LLVMPrivateLinkage);
            Value(variable)
        }
    }

    pub fn move_to_end(&self, constant: Value) {
        let moved = self.add_constant(constant.operand(0));
        unsafe { LLVMSetAlignment(moved.0, LLVMGetAlignment(constant.0)) };
        constant.replace_uses(moved);
        constant.erase();
    }

    pub fn integer(&self, bits: u32) -> Type {
        Type(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    pub fn float(&self, bits: u32) -> Type {
        Type(unsafe {
            if bits == 32 {
                LLVMFloatTypeInContext(self.context())
            } else {
                LLVMDoubleTypeInContext(self.context())
            }
        })
    }

    pub fn pointer(&self, space: Space) -> Type {
        Type(unsafe { LLVMPointerTypeInContext(self.context(), space as u32) })
    }

    pub fn void(&self) -> Type {
        Type(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    pub fn structure(&self, fields: &[Type]) -> Type {
        Type(unsafe { LLVMStructTypeInContext(self.context(), fields.as_ptr() as _, fields.len() as u32, 0) })
    }

    pub fn size_of(&self, ty: Type) -> u64 {
        unsafe { LLVMStoreSizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) }
    }

    /// The distance between the elements of an array of `ty`.
    pub fn stride_of(&self, ty: Type) -> u64 {
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) }
    }

    pub fn remove_assembly(&self) {
        unsafe { LLVMSetModuleInlineAsm2(self.0, c"".as_ptr(), 0) }
    }

    pub fn remove_debug_info(&self) {
        unsafe { llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.0) };
    }

    pub fn link(&self, other: Module) {
        let other = std::mem::ManuallyDrop::new(other);
        assert_eq!(unsafe { llvm_sys::linker::LLVMLinkModules2(self.0, other.0) }, 0);
    }

    /// Links definitions that are written as text.
    pub fn link_text(&self, text: &str) {
        let (mut module, mut message) = (null_mut(), null_mut());
        unsafe {
            let buffer =
                LLVMCreateMemoryBufferWithMemoryRangeCopy(text.as_ptr().cast(), text.len(), c"".as_ptr());
            LLVMContextSetDiscardValueNames(self.context(), 0);
            let failed =
                llvm_sys::ir_reader::LLVMParseIRInContext2(self.context(), buffer, &mut module, &mut message);
            LLVMDisposeMemoryBuffer(buffer);
            LLVMContextSetDiscardValueNames(self.context(), 1);
            assert!(failed == 0, "{}", take_message(message));
            LLVMSetTarget(module, LLVMGetTarget(self.0));
            LLVMSetDataLayout(module, LLVMGetDataLayoutStr(self.0));
        }
        self.link(Module(module, PhantomData));
    }

    /// Runs LLVM's passes, named as for `opt -passes`.
    pub fn run(&self, passes: &str, machine: Option<&Machine>) {
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            // ptxas has no use for vector arithmetic; loads and stores are merged in the back end.
            LLVMPassBuilderOptionsSetLoopVectorization(options, 0);
            LLVMPassBuilderOptionsSetLoopInterleaving(options, 0);
            LLVMPassBuilderOptionsSetSLPVectorization(options, 0);
            let machine = machine.map_or(null_mut(), |machine| machine.0);
            let error = LLVMRunPasses(self.0, c_string(passes).as_ptr(), machine, options);
            LLVMDisposePassBuilderOptions(options);
            assert!(error.is_null(), "{:?}", CStr::from_ptr(llvm_sys::error::LLVMGetErrorMessage(error)));
        }
    }

    /// Ends the process if one of our passes has broken the module.
    pub fn verify(&self) {
        use llvm_sys::analysis::{LLVMVerifierFailureAction::LLVMAbortProcessAction, LLVMVerifyModule};
        unsafe { LLVMVerifyModule(self.0, LLVMAbortProcessAction, null_mut()) };
    }

    pub fn bitcode(&self) -> Vec<u8> {
        unsafe { take_buffer(llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.0)) }
    }

    pub fn text(&self) -> String {
        unsafe { take_message(LLVMPrintModuleToString(self.0)) }
    }
}

impl Clone for Module<'_> {
    fn clone(&self) -> Self {
        Self(unsafe { LLVMCloneModule(self.0) }, PhantomData)
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        unsafe { LLVMDisposeModule(self.0) }
    }
}
