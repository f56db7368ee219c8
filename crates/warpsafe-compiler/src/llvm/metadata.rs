//! Hints for LLVM's passes.

use super::{Module, Value};
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};
use llvm_sys::prelude::*;
use std::ptr::null_mut;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Metadata(LLVMMetadataRef);

impl Module<'_> {
    pub fn metadata(&self, items: &[Metadata]) -> Metadata {
        Metadata(unsafe { LLVMMDNodeInContext2(self.context(), items.as_ptr() as _, items.len()) })
    }

    fn word(&self, word: &str) -> Metadata {
        Metadata(unsafe { LLVMMDStringInContext2(self.context(), word.as_ptr().cast(), word.len()) })
    }

    /// A list of one scope.
    pub fn alias_scope(&self, name: &str) -> Metadata {
        let domain = self.metadata(&[self.word("warpsafe")]);
        self.metadata(&[self.metadata(&[self.word(name), domain])])
    }

    /// A loop's list of hints starts with itself.
    pub fn loop_hint(&self, name: &str, value: Option<Value>) -> Metadata {
        let value = value.map(|value| Metadata(unsafe { LLVMValueAsMetadata(value.0) }));
        let hint = self.metadata(&[self.word(name)].into_iter().chain(value).collect::<Vec<_>>());
        let itself = Metadata(unsafe { LLVMTemporaryMDNode(self.context(), null_mut(), 0) });
        let list = self.metadata(&[itself, hint]);
        unsafe { LLVMMetadataReplaceAllUsesWith(itself.0, list.0) };
        list
    }
}

impl Value {
    fn metadata_kind(self, name: &str) -> u32 {
        unsafe { LLVMGetMDKindIDInContext(self.ty().context(), name.as_ptr().cast(), name.len() as u32) }
    }

    pub fn metadata(self, name: &str) -> Option<Metadata> {
        let found = Self::new(unsafe { LLVMGetMetadata(self.0, self.metadata_kind(name)) })?;
        Some(Metadata(unsafe { LLVMValueAsMetadata(found.0) }))
    }

    pub fn has_metadata(self, name: &str) -> bool {
        self.metadata(name).is_some()
    }

    pub fn set_metadata(self, name: &str, metadata: Metadata) {
        unsafe {
            LLVMSetMetadata(
                self.0,
                self.metadata_kind(name),
                LLVMMetadataAsValue(self.ty().context(), metadata.0),
            )
        }
    }

    /// Only if it is one of `unwanted`.
    pub fn remove_metadata(self, name: &str, unwanted: &[Metadata]) {
        if self.metadata(name).is_some_and(|found| unwanted.contains(&found)) {
            unsafe { LLVMSetMetadata(self.0, self.metadata_kind(name), null_mut()) }
        }
    }
}
