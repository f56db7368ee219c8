//! Attributes of functions and calls.

use super::{Type, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

/// What an attribute is about.
#[derive(Clone, Copy)]
pub enum Position {
    Function,
    Result,
    Parameter(u32),
}

impl Position {
    fn index(self) -> u32 {
        match self {
            Self::Function => llvm_sys::LLVMAttributeFunctionIndex,
            Self::Result => llvm_sys::LLVMAttributeReturnIndex,
            Self::Parameter(index) => index + 1,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    Flag(&'a str),
    Number(&'a str, u64),
    Text(&'a str, &'a str),
    ByValue(Type),
    /// A 32-bit result lies in this half-open range.
    Range(u64, u64),
}

impl Attribute<'_> {
    pub const NO_MEMORY: Self = Self::Number("memory", 0);
    /// It has effects, but none on memory that the program can name.
    pub const HIDDEN_MEMORY: Self = Self::Number("memory", 0b1100);

    fn create(self, context: LLVMContextRef) -> LLVMAttributeRef {
        unsafe {
            match self {
                Self::Flag(name) => LLVMCreateEnumAttribute(context, kind(name), 0),
                Self::Number(name, number) => LLVMCreateEnumAttribute(context, kind(name), number),
                Self::ByValue(ty) => LLVMCreateTypeAttribute(context, kind("byval"), ty.0),
                Self::Range(start, end) => {
                    LLVMCreateConstantRangeAttribute(context, kind("range"), 32, &start, &end)
                }
                Self::Text(key, text) => {
                    let (key_len, len) = (key.len() as u32, text.len() as u32);
                    LLVMCreateStringAttribute(
                        context,
                        key.as_ptr().cast(),
                        key_len,
                        text.as_ptr().cast(),
                        len,
                    )
                }
            }
        }
    }
}

/// Zero for a name that is only text to LLVM.
fn kind(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

impl Value {
    pub fn add_attribute(self, position: Position, attribute: Attribute) {
        let add = if self.is_function() { LLVMAddAttributeAtIndex } else { LLVMAddCallSiteAttribute };
        unsafe { add(self.0, position.index(), attribute.create(self.ty().context())) }
    }

    pub fn add_flags(self, names: &[&str]) {
        names.iter().for_each(|name| self.add_attribute(Position::Function, Attribute::Flag(name)));
    }

    fn attribute(self, position: Position, name: &str) -> LLVMAttributeRef {
        let (index, text, len) = (position.index(), name.as_ptr().cast(), name.len() as u32);
        unsafe {
            match (self.is_function(), kind(name)) {
                (true, 0) => LLVMGetStringAttributeAtIndex(self.0, index, text, len),
                (true, kind) => LLVMGetEnumAttributeAtIndex(self.0, index, kind),
                (false, 0) => LLVMGetCallSiteStringAttribute(self.0, index, text, len),
                (false, kind) => LLVMGetCallSiteEnumAttribute(self.0, index, kind),
            }
        }
    }

    pub fn has_attribute(self, name: &str) -> bool {
        !self.attribute(Position::Function, name).is_null()
    }

    pub fn number_attribute(self, position: Position, name: &str) -> Option<u64> {
        let attribute = self.attribute(position, name);
        (!attribute.is_null()).then(|| unsafe { LLVMGetEnumAttributeValue(attribute) })
    }

    pub fn remove_attribute(self, name: &str) {
        let (index, text, len) = (Position::Function.index(), name.as_ptr().cast(), name.len() as u32);
        unsafe {
            match (self.is_function(), kind(name)) {
                (true, 0) => LLVMRemoveStringAttributeAtIndex(self.0, index, text, len),
                (true, kind) => LLVMRemoveEnumAttributeAtIndex(self.0, index, kind),
                (false, 0) => LLVMRemoveCallSiteStringAttribute(self.0, index, text, len),
                (false, kind) => LLVMRemoveCallSiteEnumAttribute(self.0, index, kind),
            }
        }
    }
}
