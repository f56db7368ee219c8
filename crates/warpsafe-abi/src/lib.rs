//! What warpsafe's compiler, language and runtime agree on. Programs use the `warpsafe` crate.
#![no_std]

extern crate alloc;

mod collective;
pub mod image;
pub mod marker;
pub mod report;

pub use collective::{Approximation, Level, Operation, Shuffle};

/// The threads in a warp.
pub const WARP_THREADS: usize = 32;

/// The most shared memory that any supported GPU gives one block.
pub const MAX_SHARED_BYTES: usize = 227 * 1024;

/// The most bytes of arguments in one launch.
pub const MAX_PARAMETER_BYTES: usize = 4096;
