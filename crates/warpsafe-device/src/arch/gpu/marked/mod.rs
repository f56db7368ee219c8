//! What only warpsafe's own compiler uses: its markers, and stand-ins for what the host's code calls.

mod int128;
mod libc;
mod math;
mod panic;
mod print;

pub mod marker {
    use crate::Team;
    use crate::arch::Size;
    pub use warpsafe_abi::marker::*;

    #[inline]
    pub fn allocate<Owner: Team, S: Size>() -> u32 {
        warpsafe_abi::marker::allocate(0, Owner::LEVEL, S::BYTES, S::ALIGN)
    }

    #[inline]
    pub fn dynamic<T>(offset: u32) -> u32 {
        warpsafe_abi::marker::dynamic(0, offset, align_of::<T>())
    }

    #[cfg(feature = "half")]
    #[inline]
    pub fn fused_f16(a: u32, b: u32, c: u32) -> Option<u32> {
        Some(warpsafe_abi::marker::fused_f16(a, b, c))
    }

    #[cfg(feature = "half")]
    #[inline]
    pub fn fused_bf16(a: u32, b: u32, c: u32) -> Option<u32> {
        (architecture() >= 80).then(|| warpsafe_abi::marker::fused_bf16(a, b, c))
    }

    #[inline]
    pub fn occupancy<const BLOCKS: u32>() {
        warpsafe_abi::marker::occupancy(BLOCKS);
    }

    /// Constants lie in global memory, whose addresses are the same in the generic space.
    #[inline]
    pub fn constant<T>(pointer: *const T) -> *const T {
        global_pointer(pointer.addr() as u64).cast()
    }
}

/// Expands to the code for the machine that this build is for.
#[doc(hidden)]
#[macro_export]
macro_rules! __by_machine {
    (gpu { $($gpu:tt)* } nvptx $nvptx:tt cpu $cpu:tt) => { $($gpu)* };
}
