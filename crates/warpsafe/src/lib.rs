//! GPU kernels in ordinary stable Rust, where the classic CUDA memory mistakes do not compile.
//!
//! ```
//! use warpsafe::prelude::*;
//!
//! #[kernel]
//! fn reverse(block: Block<256>, input: Global<[i32]>, out: Output<[i32]>) {
//!     let (start, out) = out.chunk(block, 256);
//!     let tile = block.shared::<[i32; 256]>(|i| input.get_or(start + i, 0));
//!     let tile = block.sync(&tile);
//!     out.fill(|i| tile[255 - i]);
//! }
//!
//! let device = Device::cpu();
//! let input = device.upload(&Vec::from_iter(0..512))?;
//! let mut out = device.zeros(512)?;
//! device.launch(reverse, Launch::Threads(512), (&input, &mut out))?;
//! assert_eq!(device.download(&out)?[..3], [255, 254, 253]);
//! # Ok::<(), warpsafe::Error>(())
//! ```
//!
//! To run on a GPU, use [`Device::best`], and give the package this `build.rs`, with
//! `warpsafe-build` as a build dependency:
//!
//! ```text
//! fn main() { warpsafe_build::build(); }
//! ```
//!
//! # Where to look
//!
//! | To | See |
//! |---|---|
//! | run kernels | [`Device`], [`Buffer`], [`Launch`], [`Error`] |
//! | act together | [`Team`], [`Grid`], [`Block`], [`Warp`], [`Thread`] |
//! | read | [`Global`], [`Shared`], [`Constant`] |
//! | write | [`Output`], [`GlobalMut`], [`SharedMut`], [`Atomic`], [`HandOff`] |
//! | use shared memory | [`Block::shared`], [`DynShared`], [`SharedBox`] |
//! | define data | [`DeviceCopy`](trait@DeviceCopy), [`Bits`](trait@Bits), [`Vec4`], [`Matrix`], [`Tile`] |
//! | port CUDA as it is | [`RawGlobal`], [`RawShared`], [`Team::barrier`], [`ptx!`] |
#![cfg_attr(warpsafe_gpu, allow(dead_code))]

mod argument;
mod backend;
mod buffer;
mod device;
mod embedded;
mod error;
mod launch;

pub use argument::{Argument, Arguments, SharedLen};
pub use buffer::Buffer;
pub use device::Device;
pub use embedded::{Compiled, compiled};
pub use error::{Error, KernelFailure};
pub use launch::Launch;
#[doc(inline)]
pub use warpsafe_device::{
    Align, AtLeast, Atomic, Bits, Block, Boxed, Boxes, Closure, Constant, DeviceCopy, DynShared, Fixed,
    Global, GlobalIndex, GlobalMut, Grid, GridIndex, HandOff, Integer, Kernel, Line, Matrix, Output,
    Parameter, Plane, Pointee, RawGlobal, RawShared, Scalar, Shape, Shared, SharedBox, SharedIndex,
    SharedMut, Team, Thread, Tile, UninitShared, Vec2, Vec3, Vec4, Warp, WholeBlock, Within, Word, fast,
    fence, unroll,
};
pub use warpsafe_macros::{Bits, DeviceCopy, kernel, ptx};

/// What most programs need: `use warpsafe::prelude::*`.
pub mod prelude {
    pub use crate::{
        Atomic, Bits, Block, Buffer, Closure, Constant, Device, DeviceCopy, DynShared, Global, GlobalMut,
        Grid, GridIndex, HandOff, Launch, Matrix, Output, Shared, SharedBox, SharedLen, SharedMut, Team,
        Thread, Tile, Vec2, Vec3, Vec4, Warp, Within, kernel,
    };
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use warpsafe_abi::symbol;
    pub use warpsafe_device::__by_machine as by_machine;
    pub use warpsafe_device::kernel::{
        allow_local_memory, expect_block, expect_parameter, fast_math, occupancy, request,
    };
    pub use warpsafe_device::layout::{Field, Struct, expect_bits, fingerprint};

    pub const ON_GPU: bool = cfg!(warpsafe_gpu);

    #[track_caller]
    pub fn needs_gpu() -> ! {
        panic!("this `ptx!` has no `cpu` block, so it runs only on a GPU")
    }
}
