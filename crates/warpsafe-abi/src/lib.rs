//! What warpsafe's compiler, language and runtime agree on. Programs use the `warpsafe` crate.
#![no_std]
// `cuda_builder` adds `no_std` again.
#![cfg_attr(target_arch = "nvptx64", allow(unused_attributes))]

#[cfg(not(target_arch = "nvptx64"))]
extern crate alloc;

mod collective;
#[cfg(not(target_arch = "nvptx64"))]
pub mod export;
pub mod foreign;
#[cfg(not(target_arch = "nvptx64"))]
pub mod image;
pub mod marker;
pub mod report;

pub use collective::{Approximation, Factor, Feature, Level, Operation, Shuffle};

/// The threads in a warp.
pub const WARP_THREADS: usize = 32;

/// The threads in a warpgroup.
pub const GROUP_THREADS: usize = 128;

/// The most blocks in a cluster that every GPU with clusters can run.
pub const MAX_CLUSTER_BLOCKS: usize = 8;

/// The most shared memory that any supported GPU gives one block.
pub const MAX_SHARED_BYTES: usize = 227 * 1024;

/// The most bytes of arguments in one launch.
pub const MAX_PARAMETER_BYTES: usize = 4096;

/// The stack that a thread gets if the driver cannot size it. In the default of 1 KiB, a float cannot even be formatted.
pub const OPEN_STACK_BYTES: usize = 8 << 10;
