//! What can go wrong on the host.

use std::fmt::{self, Display};

/// Why a call failed. Unless it says that the GPU is lost, the device can still be used.
///
/// `Debug` prints the same sentence as `Display`, so that `main` can return it.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A kernel panicked, indexed out of bounds, could not divide its memory, or failed a check.
    Kernel(Box<KernelFailure>),
    /// The GPU that was asked for is not there.
    NoGpu(String),
    /// The CUDA driver refused a call.
    Driver {
        /// What warpsafe was doing.
        action: &'static str,
        /// The driver's name and description of the error.
        cause: String,
    },
    /// An earlier kernel trapped. CUDA gives this process no further use of that GPU.
    Lost,
    /// `WARPSAFE_DEVICE` has this value, which means nothing.
    UnknownDevice(String),
    /// The device has no room for an allocation.
    OutOfMemory {
        /// The size of the allocation.
        bytes: u128,
        /// The device's name.
        device: String,
    },
    /// A buffer was used with a [`Device`](crate::Device) other than the one that made it.
    ForeignBuffer {
        /// The device that made the buffer.
        owner: String,
        /// The device that was asked to use it.
        user: String,
    },
    /// A buffer cannot be used as it is, for this reason.
    Unusable(String),
    /// The work given to [`Device::capture`](crate::Device::capture) tried to do this.
    Capture(&'static str),
    /// NCCL refused a call, or is not installed.
    Nccl {
        /// What warpsafe was doing.
        action: &'static str,
        /// NCCL's description of the error.
        cause: String,
    },
    /// A buffer's length is not the one that a call needs.
    Length {
        /// What needs that length.
        purpose: String,
        /// The elements needed.
        needed: u128,
        /// The elements there are.
        found: usize,
    },
    /// A library refused an argument.
    Argument {
        /// The name of the parameter.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A matrix was to have a side of this length, which is 2^31 or more.
    MatrixSide(usize),
    /// A launch needs more of something than the device has.
    Limit {
        /// The kernel's name.
        kernel: &'static str,
        /// What is short, such as "bytes of shared memory in a block".
        resource: &'static str,
        /// How much the launch needs.
        needed: u128,
        /// How much there is.
        available: usize,
    },
    /// The program holds no PTX for this kernel, or none that matches the host's types and features.
    NotCompiled {
        /// The kernel's name.
        kernel: &'static str,
        /// Why, and what to do.
        reason: String,
    },
}

/// Where and why a kernel failed. Its outputs are partly written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelFailure {
    /// The kernel's name.
    pub kernel: &'static str,
    /// What went wrong. A GPU keeps a panic's message only if it is a literal.
    pub message: String,
    /// The source file, or nothing if the panic had no location.
    pub file: String,
    /// The source line.
    pub line: u32,
    /// The source column.
    pub column: u32,
    /// The position in the grid of a block that failed.
    pub block: usize,
    /// The position in that block of a thread that failed.
    pub thread: usize,
    /// Whether the GPU had to trap, after which this process cannot use it.
    pub device_lost: bool,
}

impl Display for KernelFailure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { kernel, message, file, line, column, block, thread, device_lost } = self;
        write!(out, "kernel `{kernel}` failed ")?;
        if !file.is_empty() {
            write!(out, "at {file}:{line}:{column}, ")?;
        }
        write!(out, "in block {block}, thread {thread}: {message}")?;
        if *device_lost {
            write!(
                out,
                " (other threads could have waited for it, so the GPU trapped and is lost to this process)"
            )?;
        }
        Ok(())
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Kernel(failure) => Display::fmt(failure, out),
            Self::NoGpu(why) => write!(out, "no such GPU: {why}"),
            Self::Driver { action, cause } => write!(out, "the CUDA driver could not {action}: {cause}"),
            Self::Lost => write!(out, "the GPU is lost to this process, because an earlier kernel trapped"),
            Self::UnknownDevice(value) => {
                write!(out, "WARPSAFE_DEVICE is {value:?}, but must be `cpu`, `gpu` or `check`")
            }
            Self::OutOfMemory { bytes, device } => {
                write!(out, "out of memory: {device} has no room for {bytes} bytes")
            }
            Self::ForeignBuffer { owner, user } => write!(
                out,
                "this buffer belongs to another `Device` ({owner}), not to this one ({user}): \
                 download it there and upload it here"
            ),
            Self::Unusable(why) => write!(out, "this buffer cannot be used: {why}"),
            Self::Capture(action) => write!(out, "a graph cannot {action}"),
            Self::Nccl { action, cause } => write!(out, "NCCL could not {action}: {cause}"),
            Self::Length { purpose, needed, found } => {
                write!(out, "{purpose} needs {needed} elements, but there are {found}")
            }
            Self::Argument { name, problem } => write!(out, "the argument `{name}` {problem}"),
            Self::MatrixSide(len) => {
                write!(out, "a matrix cannot have a side of {len}: the most is {}", i32::MAX)
            }
            Self::Limit { kernel, resource, needed, available } => {
                write!(out, "kernel `{kernel}` needs {needed} {resource}, but this device allows {available}")
            }
            Self::NotCompiled { kernel, reason } => {
                write!(out, "kernel `{kernel}` cannot run on a GPU: {reason}")
            }
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}
