//! Where in the source an instruction came from.

use super::{Value, borrowed};
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use std::ffi::c_char;
use std::path::PathBuf;

/// A place in one function of a chain of inlined calls.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame {
    /// What `file` is relative to.
    pub directory: PathBuf,
    pub file: PathBuf,
    /// 0 if LLVM has merged several places.
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
    pub function: String,
}

impl Value {
    /// The innermost frame comes first. A function has one, for its first line.
    pub fn frames(self) -> Vec<Frame> {
        let (context, mut frames) = (self.ty().context(), Vec::new());
        unsafe {
            if self.is_function() {
                let scope = LLVMGetSubprogram(self.0);
                frames.extend(
                    (!scope.is_null()).then(|| frame(context, scope, LLVMDISubprogramGetLine(scope), 0)),
                );
            } else if self.is_instruction() {
                let mut at = LLVMInstructionGetDebugLoc(self.0);
                while !at.is_null() {
                    let (line, column) = (LLVMDILocationGetLine(at), LLVMDILocationGetColumn(at));
                    frames.push(frame(context, LLVMDILocationGetScope(at), line, column));
                    at = LLVMDILocationGetInlinedAt(at);
                }
            }
        }
        frames
    }

    /// Moves an instruction to the call that lies `count` frames further out.
    pub fn drop_inner_frames(self, count: usize) {
        unsafe {
            let at =
                (0..count).fold(LLVMInstructionGetDebugLoc(self.0), |at, _| LLVMDILocationGetInlinedAt(at));
            LLVMInstructionSetDebugLoc(self.0, at);
        }
    }

    /// Gives this call, and the function around it, the first line of `function`. Inlining keeps
    /// source lines only under a call that has one.
    pub fn stand_for(self, function: Value) {
        unsafe {
            let (scope, null) = (LLVMGetSubprogram(function.0), std::ptr::null_mut());
            LLVMSetSubprogram(self.function().0, scope);
            let line = LLVMDISubprogramGetLine(scope);
            LLVMInstructionSetDebugLoc(
                self.0,
                LLVMDIBuilderCreateDebugLocation(self.ty().context(), line, 0, scope, null),
            );
        }
    }
}

unsafe fn frame(context: LLVMContextRef, scope: LLVMMetadataRef, line: u32, column: u32) -> Frame {
    unsafe {
        let file = LLVMDIScopeGetFile(scope);
        let part = |get| if file.is_null() { PathBuf::new() } else { text(get, file).into() };
        let function = function_name(LLVMMetadataAsValue(context, scope));
        Frame {
            directory: part(LLVMDIFileGetDirectory),
            file: part(LLVMDIFileGetFilename),
            line,
            column,
            function,
        }
    }
}

/// The C API has no getter for it. A function's third operand is its name; a block's second is its parent.
unsafe fn function_name(scope: LLVMValueRef) -> String {
    unsafe {
        let name =
            if LLVMGetNumOperands(scope) > 2 { LLVMGetOperand(scope, 2) } else { std::ptr::null_mut() };
        match (Value::new(name), Value::new(LLVMGetOperand(scope, 1))) {
            (Some(name), _) => text(LLVMGetMDString, name.0),
            (None, Some(parent)) if LLVMGetNumOperands(parent.0) > 1 => function_name(parent.0),
            (None, _) => String::new(),
        }
    }
}

unsafe fn text<T>(get: unsafe extern "C" fn(T, *mut u32) -> *const c_char, of: T) -> String {
    let mut len = 0;
    String::from_utf8_lossy(unsafe { borrowed(get(of, &mut len), len as usize) }).into_owned()
}
