//! A gallery of kernels, all in safe Rust.
//!
//! "Barriers" is how many a block executes, which is no more than the same kernel needs in CUDA C++.
#![forbid(unsafe_code)]
#![cfg_attr(target_arch = "nvptx64", no_std, allow(unused_attributes))]

// rust-cuda's target has no `std`.
#[cfg(target_arch = "nvptx64")]
extern crate core as std;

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
