//! The warpsafe kernel language. Programs reach it through the `warpsafe` crate.
//!
//! 1. **Teams** are [`Grid`], [`Cluster`], [`Block`], [`Warpgroup`], [`Warp`] and [`Thread`].
//! 2. **[`Global`] and [`Shared`] read.** They are `Copy`, and any thread may read any element.
//! 3. **[`GlobalMut`] and [`SharedMut`] write**, and name the team that owns them. A team cannot
//!    index its pointer: it divides it, once, with `fill`, `each`, `chunk`, `tile`, `atomic`, ...
//! 4. **The barrier is the borrow.** A [`SharedBox`] opens only through [`Team::sync`]:
//!    `sync(&b)` gives a `Shared` and `sync(&mut b)` a `SharedMut`.
//! 5. **Teams act together.** All threads of a team must reach its `sync`, shuffles, allocations
//!    and divisions, with the same pointers and sizes. The build checks this.
#![no_std]
// rust-cuda needs a nightly compiler anyway, and adds `no_std` again.
#![cfg_attr(
    target_arch = "nvptx64",
    allow(internal_features, unused_attributes, unused_features),
    feature(allow_internal_unstable, asm_experimental_arch, core_float_math, rustc_attrs)
)]

// For the CPU executor's thread-local, and for `mul_add` and `sqrt`, which `core` lacks.
#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

// Only the device build calls it, but that build can use only what the host's has fetched.
use libm as _;

mod arch;
mod atomic;
pub mod bits;
mod block;
mod boxes;
#[cfg(not(target_arch = "nvptx64"))]
mod cluster;
mod data;
mod division;
#[doc(hidden)]
pub mod export;
pub mod fast;
#[cfg(feature = "half")]
mod half;
mod hand_off;
mod index;
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod layout;
mod mistakes;
mod parameter;
mod pointer;
mod raw;
mod runs;
mod shape;
mod shared_box;
mod team;
#[cfg(not(target_arch = "nvptx64"))]
pub mod tensor;
mod vector;
mod view;
mod warp;
#[cfg(not(target_arch = "nvptx64"))]
mod warpgroup;

pub use atomic::{Atomic, Integer, Word, fence};
pub use block::Block;
pub use boxes::{Boxed, Boxes};
pub use data::{Align, AtLeast, Bits, DeviceCopy};
pub use hand_off::HandOff;
pub use index::{GlobalIndex, GridIndex, SharedIndex};
pub use kernel::Kernel;
pub use parameter::{Closure, Constant, Parameter};
pub use pointer::{Global, GlobalMut, Output, Shared, SharedMut};
pub use raw::{RawGlobal, RawShared};
pub use shape::{Fixed, Line, Matrix, Plane, Pointee, Shape, Tile};
pub use shared_box::{DynShared, SharedBox, UninitShared, WholeBlock};
pub use team::{Grid, Team, Thread, Unit, Within};
pub use vector::{Scalar, Vec2, Vec3, Vec4};
pub use warp::Warp;
#[cfg(not(target_arch = "nvptx64"))]
pub use {
    cluster::{Cluster, Distributed, Remote},
    warpgroup::{Warpgroup, WholeGroups},
};

/// Unrolls the loop that this call is in `N` times, as CUDA's `#pragma unroll N`. 1 keeps it rolled.
///
/// Loops that are short or that index a local array are unrolled without being asked.
#[inline]
pub fn unroll<const N: u32>() {
    const { assert!(N > 0, "a loop is unrolled at least once") };
    arch::unroll(N);
}

/// Returns `word`, and has the GPU compute it here and keep it in one register.
///
/// The compiler likes to put off a computation until its result is used, which keeps all its operands alive.
#[inline]
pub fn settle(word: u32) -> u32 {
    arch::settle(word)
}

/// What the CPU executor implements.
#[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
#[doc(hidden)]
pub mod executor {
    pub use crate::arch::executor::*;
    pub use crate::arch::watch::{Access, Memory, NUMBERS, Origin, Site};
    pub use crate::arch::{Collective, Touch};
}

/// Keeps a handle on the thread that made it.
type Local<T = ()> = core::marker::PhantomData<(*const (), T)>;

/// Keeps other crates from implementing a trait that soundness rests on.
mod sealed {
    pub trait Sealed {}
}
