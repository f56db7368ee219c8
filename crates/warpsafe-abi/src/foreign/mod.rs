//! PTX that another back end made from warpsafe's kernels, such as rust-cuda's.
//!
//! What only warpsafe's compiler can work out is left as a *note*: a comment on a harmless
//! instruction. So the module still assembles, and its other kernels run as they did.

#[cfg(not(target_arch = "nvptx64"))]
mod items;
#[cfg(not(target_arch = "nvptx64"))]
mod kernel;

#[cfg(not(target_arch = "nvptx64"))]
pub use kernel::{Kernel, Module};

/// The text of a note, or with no argument what each starts with.
#[macro_export]
macro_rules! note {
    ($($text:literal)?) => {
        concat!("// warpsafe ", $($text)?)
    };
}

/// What a note calls the kernel with this `type_name`, since it can hold only numbers.
pub const fn key(name: &str) -> u64 {
    let (mut hash, mut i) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while i < name.len() {
        hash = (hash ^ name.as_bytes()[i] as u64).wrapping_mul(0x100_0000_01b3);
        i += 1;
    }
    hash
}
