//! LLVM's NVPTX back end.

use super::{Module, c_string, take_buffer, take_message};
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::Once;

const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";

const OPTIONS: [&CStr; 9] = [
    c"warpsafe",
    // Shared addresses take one register, not two. After LLVM 23, the ABI below says so instead.
    c"-nvptx-short-ptr",
    // A register tile stays in registers only if every loop over it unrolls.
    c"-unroll-threshold=3000",
    // Enough rounds of a long loop at once for their latencies to overlap.
    c"-unroll-partial-threshold=400",
    // The rounds that are left over do not overlap, so there should be few.
    c"-unroll-max-count=4",
    c"-unroll-remainder",
    // A loop's count is worth working out, even by a division, if it lets the loop unroll.
    c"-scev-cheap-expansion-budget=40",
    // But not to replace a value that the loop leaves behind anyway.
    c"-replexitval=never",
    // ptxas chooses the counters for a loop's addresses itself, and takes fewer registers for them.
    c"-disable-lsr",
];

pub struct Machine(pub(super) LLVMTargetMachineRef);

impl Machine {
    pub fn new(architecture: &str, features: &str) -> Self {
        static START: Once = Once::new();
        START.call_once(|| unsafe {
            LLVMInitializeNVPTXTargetInfo();
            LLVMInitializeNVPTXTarget();
            LLVMInitializeNVPTXTargetMC();
            LLVMInitializeNVPTXAsmPrinter();
            let options = OPTIONS.map(CStr::as_ptr);
            llvm_sys::support::LLVMParseCommandLineOptions(
                options.len() as i32,
                options.as_ptr(),
                c"".as_ptr(),
            );
        });
        let (mut target, mut message) = (null_mut(), null_mut());
        unsafe {
            let failed = LLVMGetTargetFromTriple(TRIPLE.as_ptr(), &mut target, &mut message);
            assert!(failed == 0, "{}", take_message(message));
            let options = LLVMCreateTargetMachineOptions();
            LLVMTargetMachineOptionsSetCPU(options, c_string(architecture).as_ptr());
            LLVMTargetMachineOptionsSetFeatures(options, c_string(features).as_ptr());
            LLVMTargetMachineOptionsSetABI(options, c"shortptr".as_ptr());
            LLVMTargetMachineOptionsSetCodeGenOptLevel(
                options,
                LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            );
            let machine = LLVMCreateTargetMachineWithOptions(target, TRIPLE.as_ptr(), options);
            LLVMDisposeTargetMachineOptions(options);
            Self(machine)
        }
    }

    /// Gives `module` this machine's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        unsafe {
            let layout = LLVMCreateTargetDataLayout(self.0);
            LLVMSetModuleDataLayout(module.0, layout);
            LLVMDisposeTargetData(layout);
            llvm_sys::core::LLVMSetTarget(module.0, TRIPLE.as_ptr());
        }
    }

    pub fn emit(&self, module: &Module) -> String {
        let (mut buffer, mut message, kind) = (null_mut(), null_mut(), LLVMCodeGenFileType::LLVMAssemblyFile);
        unsafe {
            let failed =
                LLVMTargetMachineEmitToMemoryBuffer(self.0, module.0, kind, &mut message, &mut buffer);
            assert!(failed == 0, "{}", take_message(message));
            String::from_utf8_lossy(&take_buffer(buffer)).into_owned()
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        unsafe { LLVMDisposeTargetMachine(self.0) }
    }
}
