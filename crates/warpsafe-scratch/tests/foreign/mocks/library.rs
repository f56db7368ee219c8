//! Has a panic handler, and one function that has code only on a GPU.
#![no_std]

#[cfg(target_arch = "nvptx64")]
#[panic_handler]
fn stop(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

pub mod thread {
    pub fn thread_idx_x() -> u32 {
        #[cfg(target_arch = "nvptx64")]
        return 3;
        #[cfg(not(target_arch = "nvptx64"))]
        unimplemented!()
    }
}
