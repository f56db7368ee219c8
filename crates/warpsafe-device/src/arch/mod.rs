//! Every hardware primitive, once for the GPU and once for the CPU executor.

#[cfg(not(warpsafe_gpu))]
mod cpu;
#[cfg(warpsafe_gpu)]
mod gpu;

#[cfg(not(warpsafe_gpu))]
pub use cpu::*;
#[cfg(warpsafe_gpu)]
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
    #[cfg(not(warpsafe_gpu))]
    pub kind: core::any::TypeId,
    #[cfg(not(warpsafe_gpu))]
    pub location: &'static core::panic::Location<'static>,
}

impl Collective {
    /// A collective on values of type `T`, without operands.
    #[inline]
    #[track_caller]
    #[cfg_attr(warpsafe_gpu, allow(clippy::extra_unused_type_parameters))]
    pub fn of<T: ?Sized + 'static>(team: Level, operation: Operation) -> Self {
        Self {
            team,
            operation,
            operands: [0; 6],
            #[cfg(not(warpsafe_gpu))]
            kind: const { core::any::TypeId::of::<T>() },
            #[cfg(not(warpsafe_gpu))]
            location: core::panic::Location::caller(),
        }
    }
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
}

/// Ends the launch with an error that all of a team meets. Up to four numbers replace each `{}`.
macro_rules! fail {
    ($team:expr, $message:literal $(, $number:expr)* $(,)?) => {
        $crate::arch::stop($team, $message, [$($number as u64),*])
    };
}
pub(crate) use fail;
