//! What a build for the target `nvptx64-nvidia-cuda` needs, by rust-cuda's back end or by rustc's own.

/// The result of an instruction, which is `{0}` in its template.
macro_rules! result {
    ($class:ident, $template:expr $(, $($operands:tt)*)?) => {{
        let result;
        // SAFETY: the callers' instructions touch no memory but what they are given.
        unsafe { asm!($template, out($class) result $(, $($operands)*)?) };
        result
    }};
}

mod float;
pub mod marker;
pub mod words;

/// Expands to the code for the machine that this build is for.
#[doc(hidden)]
#[macro_export]
macro_rules! __by_machine {
    (gpu $gpu:tt nvptx { $($nvptx:tt)* } cpu $cpu:tt) => { $($nvptx)* };
}

/// Makes a function an entry point. Only rust-cuda has this target feature.
#[cfg(target_feature = "compute_75")]
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ($symbol:literal $($function:tt)*) => {
        #[unsafe(export_name = $symbol)]
        #[nvvm_internal::kernel()]
        #[allow(improper_ctypes_definitions)]
        unsafe extern "C" $($function)*
    };
}

#[cfg(not(target_feature = "compute_75"))]
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(abi_ptx)]
macro_rules! __entry {
    ($symbol:literal $($function:tt)*) => {
        #[unsafe(export_name = $symbol)]
        #[allow(improper_ctypes_definitions)]
        unsafe extern "ptx-kernel" $($function)*
    };
}
