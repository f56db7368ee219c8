//! Warp, block and device algorithms, for any element type and your own operators. All of it is safe
//! warpsafe, so it also runs on the CPU.
//!
//! ```
//! use warpsafe::Device;
//! use warpsafe_algo::{Algorithms, Order, mapped};
//!
//! let device = Device::cpu();
//! let algo = Algorithms::new(&device);
//! let values = device.upload(&[3.0_f32, -4.0, 0.0])?;
//! assert_eq!(algo.sum(mapped(&values, |x| x * x))?.get()?, 25.0);
//!
//! let mut sorted = device.zeros(3)?;
//! algo.sort(&values, Order::Ascending, &mut sorted)?;
//! assert_eq!(device.download(&sorted)?, [-4.0, 0.0, 3.0]);
//! # Ok::<(), warpsafe::Error>(())
//! ```
//!
//! [`Algorithms`] has those that work on whole buffers. [`Collective`] has those that a kernel calls.
#![forbid(unsafe_code)]
#![allow(clippy::too_many_arguments, reason = "a kernel's buffers cannot be in a struct")]

mod ahead;
mod algorithms;
mod batched;
mod chain;
mod check;
mod collective;
mod float;
#[cfg(feature = "half")]
mod gemm;
mod histogram;
mod input;
mod key;
mod matmul;
mod network;
mod reduce;
mod rows;
mod scan;
mod scratch;
mod segments;
mod select;
mod sort;
mod stencil;
mod tile;
mod top_k;
mod transpose;

pub use algorithms::Algorithms;
pub use collective::{Collective, Scanned};
pub use float::{Float, Real};
pub use input::{Function, Input, Mapped, mapped};
pub use key::{Key, Order};
pub use scratch::Value;
pub use segments::{Offset, Segments};

type Result<T = ()> = std::result::Result<T, warpsafe::Error>;

/// The threads of a warp.
const LANES: usize = 32;
