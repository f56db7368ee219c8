//! Every hardware primitive, once for the GPU and once for the CPU executor.

#[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
mod cpu;
#[cfg(any(warpsafe_gpu, target_arch = "nvptx64"))]
mod gpu;

#[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
pub use cpu::*;
#[cfg(any(warpsafe_gpu, target_arch = "nvptx64"))]
pub use gpu::*;
pub use warpsafe_abi::{Level, Operation, Shuffle};

/// One thread's part in something that a team does together.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Collective {
    pub team: Level,
    pub operation: Operation,
    /// What all threads must pass alike.
    pub operands: [u64; 6],
    /// A type that all threads must name alike. The compiler has no need of it, or of the location.
    #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
    pub kind: core::any::TypeId,
    #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
    pub location: &'static core::panic::Location<'static>,
}

impl Collective {
    /// A collective on values of type `T`, without operands.
    #[inline]
    #[track_caller]
    #[cfg_attr(any(warpsafe_gpu, target_arch = "nvptx64"), allow(clippy::extra_unused_type_parameters))]
    pub fn of<T: ?Sized + 'static>(team: Level, operation: Operation) -> Self {
        Self {
            team,
            operation,
            operands: [0; 6],
            #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
            kind: const { core::any::TypeId::of::<T>() },
            #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
            location: core::panic::Location::caller(),
        }
    }
}

/// The size of a box, in a type, since inline PTX takes only constants.
pub trait Size {
    const BYTES: usize;
    const ALIGN: usize;
}

/// An address in one of the GPU's memory spaces.
pub trait Address: Copy {
    const SHARED: bool;
    /// Fails unless the caller's block may use it. On a GPU the build has made sure.
    #[track_caller]
    fn check_owner(self) {}
    fn bits(self) -> u64;
    fn offset(self, bytes: usize) -> Self;
    fn pointer(self) -> *mut u8;
    /// Tells the CPU's checker of an access to `pointer`, which came from this address. Call it through [`note`].
    #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
    fn note<T>(self, pointer: *const T, touch: Touch, is_raw: bool, site: Site);
}

/// What an access does.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(any(warpsafe_gpu, target_arch = "nvptx64"), allow(dead_code))]
pub enum Touch {
    Read,
    Write,
    /// The rest are atomic.
    Get,
    Set,
    Update,
    /// An update that only reads if it fails.
    Compare,
    /// A raw pointer becomes an atomic, and must be valid.
    Claim,
}

/// Keeps these statements out of a GPU's code.
macro_rules! on_cpu {
    ($($statements:tt)*) => {
        $crate::__by_machine! { gpu {} nvptx {} cpu { $($statements)* } }
    };
}
pub(crate) use on_cpu;

/// Tells the checker of an access through a view, made where this function was called or at `$site`.
macro_rules! note {
    ($view:expr, $pointer:expr, $touch:ident) => {
        $crate::arch::note!($view, $pointer, $touch, $crate::arch::site())
    };
    ($view:expr, $pointer:expr, $touch:ident, $site:expr) => {
        $crate::arch::on_cpu! {
            $crate::arch::Address::note($view.address, $pointer, $crate::arch::Touch::$touch, false, $site);
        }
    };
}
pub(crate) use note;

/// Ends the launch with an error that all of a team meets. Up to four numbers replace each `{}`.
macro_rules! fail {
    ($team:expr, $message:literal $(, $number:expr)* $(,)?) => {
        $crate::arch::stop($team, $message, [$($number as u64),*])
    };
}
pub(crate) use fail;
