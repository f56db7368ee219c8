//! Asynchronous copies and tensor cores.
//!
//! Whatever is under way lasts for one call, which takes a closure for the work to overlap and waits before it returns.
//! So there is no token to forget, and the borrow checker keeps that closure off all that is in flight.
//!
//! | To | See |
//! |---|---|
//! | name a tile to copy | [`Global::window`](crate::Global::window), [`TensorMap`] |
//! | copy one tile | [`Block::copy`](crate::Block::copy) |
//! | stream tiles through stages | [`Pipeline`] |
//! | multiply | [`Swizzled`], [`Accumulator`], [`Warp::mma`](crate::Warp::mma), [`Warpgroup::mma`](crate::Warpgroup::mma) |
//! | store tiles | [`TensorMapMut`] |

mod accumulator;
mod copy;
pub(crate) mod factor;
mod fragment;
pub(crate) mod map;
mod order;
pub(crate) mod part;
mod pipeline;
pub(crate) mod products;
pub(crate) mod registers;
mod ring;
mod roles;
mod source;
mod store;
pub(crate) mod swizzled;
mod window;

pub use accumulator::{Accumulator, PerRow};
pub use factor::{ColMajor, Factor, Half, RowMajor};
pub use fragment::{FragmentA, FragmentB};
#[doc(hidden)]
pub use map::{Descriptor, RawMap};
pub use map::{Mappable, MappedTile, Multicast, TensorMap, TensorMapMut};
pub use order::Order;
pub use part::{Operand, Part};
pub use pipeline::{Pipeline, Stages};
pub use registers::{Held, Rows};
pub use roles::Consumer;
pub use source::{ForBlock, ForProducer, Source, Sources, Staged};
pub use store::{Outbox, Tiles};
pub use swizzled::Swizzled;
pub use warpsafe_abi::Feature;
pub use window::Window;

/// Whether the architecture that this kernel is being compiled for has `feature`. The CPU has them all.
///
/// It is a constant, so a kernel may use the feature under `if has(..)` and still build for older GPUs.
#[inline]
pub fn has(feature: Feature) -> bool {
    crate::arch::tensor::has(feature)
}
