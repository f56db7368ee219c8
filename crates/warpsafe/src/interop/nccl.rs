//! Several GPUs, on one machine or on many, through NCCL. It needs the feature `nccl`, and loads `libnccl.so` at
//! run time.
//!
//! Every rank must make the same calls in the same order, with buffers of the same length and type. As in NCCL
//! itself, ranks that disagree hang or get wrong elements. Each call queues its work on the stream, and returns.

use crate::{Bits, Buffer, Device, Error};
use ::cudarc::nccl::result::{self, NcclError, NcclStatus};
use ::cudarc::nccl::sys::{self, ncclDataType_t, ncclRedOp_t};
use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

/// What the ranks of one group know each other by. One rank makes it, and sends its bytes to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(pub [u8; 128]);

impl Id {
    /// A new one. The process that makes it must run until all ranks have joined.
    pub fn new() -> Result<Self, Error> {
        expect_library()?;
        Ok(Self(result::get_uniqueid().map_err(doing("make an ID"))?.internal.map(|byte| byte as u8)))
    }
}

/// How [`Communicator::all_reduce`] combines elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Reduction {
    Sum,
    Product,
    Min,
    Max,
}

/// A number that NCCL can combine.
pub trait Number: Bits + sealed::Number {}

mod sealed {
    pub trait Number {
        const TYPE: super::ncclDataType_t;
    }
}

macro_rules! numbers {
    ($($Type:ty: $name:ident)*) => {$(
        impl Number for $Type {}
        impl sealed::Number for $Type {
            const TYPE: ncclDataType_t = ncclDataType_t::$name;
        }
    )*};
}
numbers!(i8: ncclInt8 u8: ncclUint8 i32: ncclInt32 u32: ncclUint32 i64: ncclInt64 u64: ncclUint64);
numbers!(f32: ncclFloat32 f64: ncclFloat64);
#[cfg(feature = "half")]
numbers!(half::f16: ncclFloat16 half::bf16: ncclBfloat16);

/// What only moves can be of any type, so it goes as bytes.
const BYTES: ncclDataType_t = ncclDataType_t::ncclUint8;

/// One rank's place in a group of GPUs.
#[derive(Debug)]
pub struct Communicator<'a> {
    device: &'a Device,
    handle: sys::ncclComm_t,
    rank: usize,
    size: usize,
}

// SAFETY: NCCL lets one thread at a time use it, and its calls take `&mut`.
unsafe impl Send for Communicator<'_> {}

impl<'a> Communicator<'a> {
    /// Joins the group as `rank` of `size`, and waits for the others. Each rank needs a GPU of its own. The work goes
    /// on `device`'s stream.
    pub fn new(device: &'a Device, id: Id, rank: usize, size: usize) -> Result<Self, Error> {
        if rank >= size || i32::try_from(size).is_err() {
            return Err(Error::Argument {
                name: "rank",
                problem: format!("is {rank}, which a group of {size} cannot have"),
            });
        } else if !device.is_gpu() {
            return Err(Error::Argument {
                name: "device",
                problem: format!("is {device}, but NCCL needs a GPU"),
            });
        }
        expect_library()?;
        let (id, mut handle) = (sys::ncclUniqueId { internal: id.0.map(|byte| byte as c_char) }, null_mut());
        // SAFETY: the GPU's context is current.
        let join =
            |_, []: [u64; 0]| unsafe { result::comm_init_rank(&mut handle, size as i32, id, rank as i32) };
        device.lend([], join)?.map_err(doing("join the group"))?;
        Ok(Self { device, handle, rank, size })
    }

    /// This one's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Replaces each element with the `reduction` of that element on all ranks.
    pub fn all_reduce<T: Number>(
        &mut self,
        buffer: &mut Buffer<[T]>,
        reduction: Reduction,
    ) -> Result<(), Error> {
        let operator = match reduction {
            Reduction::Sum => ncclRedOp_t::ncclSum,
            Reduction::Product => ncclRedOp_t::ncclProd,
            Reduction::Min => ncclRedOp_t::ncclMin,
            Reduction::Max => ncclRedOp_t::ncclMax,
        };
        let len = buffer.len();
        // SAFETY: the buffer has so many elements of this type.
        queued(
            "all-reduce",
            self.device.lend([buffer.into()], |stream, [both]| unsafe {
                result::all_reduce(both as _, both as _, len, T::TYPE, operator, self.handle, stream.cast())
            }),
        )
    }

    /// Sets `all` to every rank's `own`, in the order of the ranks.
    pub fn all_gather<T: Bits>(&mut self, own: &Buffer<[T]>, all: &mut Buffer<[T]>) -> Result<(), Error> {
        let needed = own.len() as u128 * self.size as u128;
        if needed != all.len() as u128 {
            let purpose = format!("gathering {} from each of {} ranks", own.len(), self.size);
            return Err(Error::Length { purpose, needed, found: all.len() });
        }
        // SAFETY: `all` has room for these bytes from each rank, and any bytes are valid.
        queued(
            "all-gather",
            self.device.lend([own.into(), all.into()], |stream, [from, to]| unsafe {
                result::all_gather(from as _, to as _, own.region.bytes(), BYTES, self.handle, stream.cast())
            }),
        )
    }

    /// Sends `buffer` to another rank. The stream goes no further until that rank receives it.
    pub fn send<T: Bits>(&mut self, buffer: &Buffer<[T]>, to: usize) -> Result<(), Error> {
        let to = self.peer("to", to, false)?;
        // SAFETY: the buffer has these bytes.
        queued(
            "send",
            self.device.lend([buffer.into()], |stream, [from]| unsafe {
                result::send(from as _, buffer.region.bytes(), BYTES, to, self.handle, stream.cast())
            }),
        )
    }

    /// Fills `buffer` with what another rank sends.
    pub fn receive<T: Bits>(&mut self, buffer: &mut Buffer<[T]>, from: usize) -> Result<(), Error> {
        let (from, bytes) = (self.peer("from", from, false)?, buffer.region.bytes());
        // SAFETY: the buffer has these bytes, and any are valid.
        queued(
            "receive",
            self.device.lend([buffer.into()], |stream, [to]| unsafe {
                result::recv(to as _, bytes, BYTES, from, self.handle, stream.cast())
            }),
        )
    }

    /// Sends and receives at once, so that a ring of ranks does not wait for itself. `to` and `from` may both be this
    /// rank.
    pub fn exchange<T: Bits>(
        &mut self,
        sent: &Buffer<[T]>,
        to: usize,
        received: &mut Buffer<[T]>,
        from: usize,
    ) -> Result<(), Error> {
        let is_with_itself = to == from && sent.len() == received.len();
        let (to, from) = (self.peer("to", to, is_with_itself)?, self.peer("from", from, is_with_itself)?);
        let (sent_bytes, bytes) = (sent.region.bytes(), received.region.bytes());
        // SAFETY: as in `send` and `receive`. The group ends whatever happens.
        queued(
            "exchange",
            self.device.lend([sent.into(), received.into()], |stream, [sent, received]| unsafe {
                result::group_start()?;
                let sending = result::send(sent as _, sent_bytes, BYTES, to, self.handle, stream.cast());
                let receiving = result::recv(received as _, bytes, BYTES, from, self.handle, stream.cast());
                sending.and(receiving).and(result::group_end())
            }),
        )
    }

    fn peer(&self, name: &'static str, rank: usize, may_be_own: bool) -> Result<i32, Error> {
        let problem = if rank >= self.size {
            format!("is {rank}, but the group has {} ranks", self.size)
        } else if rank == self.rank && !may_be_own {
            "is this rank, which can only `exchange` buffers of one length with itself".into()
        } else {
            return Ok(rank as i32);
        };
        Err(Error::Argument { name, problem })
    }
}

impl Drop for Communicator<'_> {
    fn drop(&mut self) {
        // SAFETY: it is destroyed once. NCCL first lets its queued work end.
        _ = self.device.lend([], |_, []| unsafe { result::comm_destroy(self.handle) });
    }
}

fn expect_library() -> Result<(), Error> {
    // SAFETY: this loads NVIDIA's library, as any program that uses NCCL does.
    match unsafe { sys::is_culib_present() } {
        true => Ok(()),
        false => Err(Error::Nccl { action: "start", cause: "libnccl.so is not on the library path".into() }),
    }
}

fn queued(action: &'static str, status: Result<Result<NcclStatus, NcclError>, Error>) -> Result<(), Error> {
    status?.map(drop).map_err(doing(action))
}

fn doing(action: &'static str) -> impl Fn(NcclError) -> Error {
    // SAFETY: NCCL gives a static string for every code.
    let describe = |code| unsafe { CStr::from_ptr(sys::ncclGetErrorString(code)) };
    move |error| Error::Nccl { action, cause: describe(error.0).to_string_lossy().into() }
}
