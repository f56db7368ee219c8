//! How a kernel tells the host that it failed.

#[cfg(not(target_arch = "nvptx64"))]
use alloc::string::{String, ToString};

/// The name of the [`Control`] variable in each PTX module.
pub const CONTROL_SYMBOL: &core::ffi::CStr = c"warpsafe_control";

/// A kernel's links to its device, written once when its module is loaded.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Control {
    /// The address of the device's [`State`].
    pub state: u64,
    /// The address of the device's [`Report`].
    pub report: u64,
    /// The number by which the host knows this kernel.
    pub kernel: u64,
}

/// Words in device memory, zero at first.
#[repr(C)]
pub struct State {
    /// Set by the one thread that writes the report.
    pub claimed: u32,
    /// Set once the report is whole, so that other threads may trap.
    pub reported: u32,
    /// Counts the blocks at a grid barrier.
    pub arrivals: u32,
}

/// The first failure on a device. It lies in host memory, which outlives a trap.
#[repr(C)]
pub struct Report {
    /// Not zero once the other fields are written.
    pub written: u32,
    /// [`Control::kernel`].
    pub kernel: u32,
    /// The block's position in the grid.
    pub block: u32,
    /// The thread's position in the block.
    pub thread: u32,
    /// The source line, or 0 if there is none.
    pub line: u32,
    /// The source column.
    pub column: u32,
    /// How many of `numbers` are in use.
    pub count: u32,
    /// Values for each `{}` in the message.
    pub numbers: [u64; 4],
    /// The source file.
    pub file: Text,
    /// What went wrong.
    pub message: Text,
}

/// The first bytes of a string.
#[repr(C)]
pub struct Text {
    /// How many of `bytes` are in use.
    pub len: u32,
    /// UTF-8, perhaps cut inside a character.
    pub bytes: [u8; Self::CAPACITY],
}

impl Text {
    /// The bytes that are kept.
    pub const CAPACITY: usize = 1020;

    /// The string.
    #[cfg(not(target_arch = "nvptx64"))]
    pub fn read(&self) -> String {
        String::from_utf8_lossy(&self.bytes[..Self::CAPACITY.min(self.len as usize)]).into_owned()
    }
}

/// `template` with each number in place of the next `{}`.
#[cfg(not(target_arch = "nvptx64"))]
pub fn fill_in(template: &str, numbers: &[u64]) -> String {
    numbers.iter().fold(template.into(), |text, number| text.replacen("{}", &number.to_string(), 1))
}
