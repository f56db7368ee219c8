//! A gallery of kernels, all in safe Rust.
//!
//! "Barriers" is how many a block executes, which is no more than the same kernel needs in CUDA C++.
#![forbid(unsafe_code)]

pub mod butterflies;
pub mod compute;
pub mod elementwise;
pub mod founding;
pub mod graphics;
pub mod reductions;
pub mod rows;
pub mod scan;
pub mod scatter;
pub mod search;
pub mod tiles;
