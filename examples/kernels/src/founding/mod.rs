//! Five kernels that went wrong in CUDA C++, each in the variants that were reported.
//!
//! Their device functions are `#[inline(never)]` to show that a pointer keeps its address space
//! across a real call. Ordinary kernels need no such attribute. A function that allocates shared
//! memory is inlined even so, since each call needs a box of its own.

mod f1_calls;
mod f2_dynamic;
mod f3_alignment;
mod f4_indexing;
mod f5_structs;

pub use f1_calls::{squares, squares_returned, squares_to_global, squares_to_shared};
pub use f2_dynamic::{iota, iota_direct};
pub use f3_alignment::{Particle, TaggedCell, stage, stage_copy};
pub use f4_indexing::{square, square_dynamic};
pub use f5_structs::{features, features_four_ways};
