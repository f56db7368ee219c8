//! Handles to LLVM's objects, over its C API.
//!
//! They are plain pointers. The passes keep one rule: no handle is used after the object that it
//! names was erased, or after LLVM's own passes have run on its module.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each block is one C call, under the rule above")]

mod attribute;
mod branch;
mod builder;
mod debug;
mod instruction;
mod machine;
mod metadata;
mod module;
mod value;

pub use attribute::{Attribute, Position};
pub use builder::Builder;
pub use debug::Frame;
pub use llvm_sys::LLVMLinkage as Linkage;
pub use machine::Machine;
pub use module::{Context, Module};
pub use value::{Bitwise, Block, Kind, Space, Type, Value};

use std::ffi::{CStr, CString, c_char};

fn c_string(text: &str) -> CString {
    CString::new(text).expect("a name without NUL")
}

/// Text that LLVM goes on owning.
unsafe fn borrowed<'a>(start: *const c_char, len: usize) -> &'a [u8] {
    if len == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), len) } }
}

/// Text that LLVM hands over.
unsafe fn take_message(message: *mut c_char) -> String {
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    unsafe { llvm_sys::core::LLVMDisposeMessage(message) };
    text
}

/// The bytes of a buffer that LLVM hands over.
unsafe fn take_buffer(buffer: llvm_sys::prelude::LLVMMemoryBufferRef) -> Vec<u8> {
    use llvm_sys::core::*;
    let bytes = unsafe { borrowed(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)) }.to_vec();
    unsafe { LLVMDisposeMemoryBuffer(buffer) };
    bytes
}

/// One of LLVM's linked lists.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let (mut items, mut item) = (Vec::new(), first);
    while !item.is_null() {
        items.push(item);
        item = unsafe { next(item) };
    }
    items
}
