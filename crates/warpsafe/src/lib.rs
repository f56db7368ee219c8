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
//! | overlap and repeat work | [`Stream`], [`Event`], [`Pinned`], [`Slice`], [`Graph`], [`Tuner`] |
//! | find races and slow accesses | [`Device::checked`], [`Checks`], [`Profile`] |
//! | use other libraries | [`Device::lend`], [`Device::borrow_buffer`], [`Device::borrow_stream`] |
//! | act together | [`Team`], [`Grid`], [`Cluster`], [`Block`], [`Warpgroup`], [`Warp`], [`Thread`] |
//! | read | [`Global`], [`Shared`], [`Constant`] |
//! | write | [`Output`], [`GlobalMut`], [`SharedMut`], [`Atomic`], [`HandOff`] |
//! | use shared memory | [`Block::shared`], [`DynShared`], [`SharedBox`] |
//! | use tensor cores and asynchronous copies | [`tensor`] |
//! | define data | [`DeviceCopy`](trait@DeviceCopy), [`Bits`](trait@Bits), [`Vec4`], [`Matrix`], [`Tile`] |
//! | port CUDA as it is | [`RawGlobal`], [`RawShared`], [`Team::barrier`], [`ptx!`] |
#![cfg_attr(warpsafe_gpu, allow(dead_code))]
#![cfg_attr(target_arch = "nvptx64", no_std, allow(unused_attributes))]

// A kernel crate for rust-cuda gets only the language.
#[cfg(not(target_arch = "nvptx64"))]
mod argument;
#[cfg(not(target_arch = "nvptx64"))]
mod backend;
#[cfg(not(target_arch = "nvptx64"))]
mod buffer;
#[cfg(not(target_arch = "nvptx64"))]
mod checks;
#[cfg(not(target_arch = "nvptx64"))]
mod device;
#[cfg(not(target_arch = "nvptx64"))]
mod embedded;
#[cfg(not(target_arch = "nvptx64"))]
mod error;
#[cfg(not(target_arch = "nvptx64"))]
mod graph;
#[cfg(not(target_arch = "nvptx64"))]
mod interop;
#[cfg(not(target_arch = "nvptx64"))]
mod launch;
#[cfg(not(target_arch = "nvptx64"))]
mod memory;
#[cfg(not(target_arch = "nvptx64"))]
mod order;
#[cfg(not(target_arch = "nvptx64"))]
mod pinned;
#[cfg(not(target_arch = "nvptx64"))]
pub mod profile;
#[cfg(not(target_arch = "nvptx64"))]
mod slice;
#[cfg(not(target_arch = "nvptx64"))]
mod stream;
#[cfg(not(target_arch = "nvptx64"))]
mod tensor_map;
#[cfg(not(target_arch = "nvptx64"))]
mod transfer;
#[cfg(not(target_arch = "nvptx64"))]
mod tuner;

#[cfg(all(feature = "nccl", not(target_arch = "nvptx64")))]
pub use interop::nccl;
#[cfg(all(any(feature = "cust", feature = "cudarc"), not(target_arch = "nvptx64")))]
pub use interop::{AsMatrix, matrix};
#[doc(inline)]
pub use warpsafe_device::{
    Align, AtLeast, Atomic, Bits, Block, Boxed, Boxes, Closure, Constant, DeviceCopy, DynShared, Fixed,
    Global, GlobalIndex, GlobalMut, Grid, GridIndex, HandOff, Integer, Kernel, Line, Matrix, Output,
    Parameter, Plane, Pointee, RawGlobal, RawShared, Scalar, Shape, Shared, SharedBox, SharedIndex,
    SharedMut, Team, Thread, Tile, UninitShared, Unit, Vec2, Vec3, Vec4, Warp, WholeBlock, Within, Word,
    bits, fast, fence, settle, unroll,
};
#[cfg(not(target_arch = "nvptx64"))]
#[doc(inline)]
pub use warpsafe_device::{Cluster, Distributed, Remote, Warpgroup, WholeGroups, tensor};
pub use warpsafe_macros::{Bits, DeviceCopy, kernel, ptx};
#[cfg(not(target_arch = "nvptx64"))]
pub use {
    argument::{Argument, Arguments, SharedLen},
    buffer::Buffer,
    checks::Checks,
    device::{Device, Properties},
    embedded::{Compiled, compiled},
    error::{Error, KernelFailure},
    graph::Graph,
    interop::Loan,
    launch::{Launch, Occupancy},
    pinned::{Open, Pinned},
    profile::Profile,
    slice::{Slice, SliceMut},
    stream::{Event, Stream},
    tuner::Tuner,
};

/// What most programs need: `use warpsafe::prelude::*`.
pub mod prelude {
    pub use crate::{
        Atomic, Bits, Block, Closure, Constant, DeviceCopy, DynShared, Global, GlobalMut, Grid, GridIndex,
        HandOff, Matrix, Output, Shared, SharedBox, SharedMut, Team, Thread, Tile, Vec2, Vec3, Vec4, Warp,
        Within, kernel,
    };
    #[cfg(not(target_arch = "nvptx64"))]
    pub use crate::{Buffer, Cluster, Device, Launch, SharedLen, Warpgroup};
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use warpsafe_abi::symbol;
    pub use warpsafe_device::__by_machine as by_machine;
    pub use warpsafe_device::export::{Description, Kind, Type, export};
    pub use warpsafe_device::kernel::{
        allow_local_memory, expect_block, expect_parameter, fast_math, in_order, occupancy, request,
    };
    pub use warpsafe_device::layout::{Field, Struct, expect_bits, fingerprint};

    #[cfg(target_arch = "nvptx64")]
    pub use {
        warpsafe_abi::foreign::key,
        warpsafe_device::__entry as entry,
        warpsafe_device::kernel::{Packed, Signature, start},
    };

    pub const ON_GPU: bool = cfg!(any(warpsafe_gpu, target_arch = "nvptx64"));

    #[track_caller]
    pub fn needs_gpu() -> ! {
        panic!("this `ptx!` has no `cpu` block, so it runs only on a GPU")
    }
}
