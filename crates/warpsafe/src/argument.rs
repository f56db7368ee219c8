//! Turns the host's arguments into the bytes of a launch.

use crate::*;
use warpsafe_device::kernel::{RawBuffer, Room, Signature};

/// The argument for a [`DynShared`] parameter: its length in elements, never in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedLen(pub usize);

/// A launch that is being put together.
pub struct Binder<'a> {
    pub(crate) device: &'a Device,
    blocks: u128,
    pub(crate) shared_bytes: u128,
    counters: Vec<Buffer<[u32]>>,
    #[cfg(feature = "cust")]
    pub(crate) loans: crate::cust::Loans,
}

impl<'a> Binder<'a> {
    pub(crate) fn new(device: &'a Device, blocks: usize) -> Self {
        Self {
            device,
            blocks: blocks as u128,
            shared_bytes: 0,
            counters: Vec::new(),
            #[cfg(feature = "cust")]
            loans: Default::default(),
        }
    }

    fn buffer<T: Shape + ?Sized>(&self, buffer: &Buffer<T>) -> Result<RawBuffer<T::Extent>, Error> {
        Ok(RawBuffer { address: buffer.memory.address_on(&self.device.backend)?, extent: buffer.extent })
    }

    /// The numbers are cut to 32 bits only in a launch that is then refused as too large.
    fn room<T>(&mut self, len: usize) -> Room {
        let offset = self.shared_bytes.next_multiple_of(align_of::<T>() as u128);
        self.shared_bytes = offset + len as u128 * size_of::<T>().max(1) as u128;
        Room { offset: offset as u32, len: len as u32 }
    }

    pub(crate) fn hand_off(&mut self, values: RawBuffer<usize>) -> Result<(RawBuffer<usize>, u64), Error> {
        if values.extent as u128 != self.blocks {
            let purpose = "a `HandOff`, with one for each block,".into();
            return Err(Error::Length { purpose, needed: self.blocks, found: values.extent });
        }
        let counter = self.device.zeros(1)?;
        let arrivals = counter.memory.address;
        self.counters.push(counter);
        Ok((values, arrivals))
    }
}

/// A host value that can be passed for the kernel parameter `P`.
///
/// | Parameter | Argument |
/// |---|---|
/// | [`Global`] | `&buffer` |
/// | [`Output`], [`HandOff`] | `&mut buffer` |
/// | [`DynShared`] | [`SharedLen`] |
/// | [`Constant`] | `&value` |
/// | [`Closure`] | a function or a `move` closure |
/// | plain data | a value of exactly that type |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for the kernel parameter `{P}`",
    label = "the arguments do not match the kernel's signature",
    note = "`Global` takes `&buffer`, `Output` takes `&mut buffer`, `DynShared` takes `SharedLen(n)`",
    note = "`Constant` takes `&value`, and any other parameter takes a value of exactly its type"
)]
pub trait Argument<P: Parameter> {
    // Other crates cannot name `Binder`, so they cannot implement this.
    #[doc(hidden)]
    fn bind(self, binder: &mut Binder) -> Result<P::Raw, Error>;
}

macro_rules! arguments {
    ($([$($generics:tt)*] $Host:ty => $P:ty, |$this:tt, $binder:tt| $bind:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> Argument<$P> for $Host {
            fn bind(self, $binder: &mut Binder) -> Result<<$P as Parameter>::Raw, Error> {
                let $this = self;
                $bind
            }
        }
    )*};
}
#[cfg(feature = "cust")]
pub(crate) use arguments;

arguments! {
    [T: DeviceCopy] T => T, |value, _| Ok(value);
    [T: DeviceCopy] &T => Constant<'a, T>, |value, _| Ok(*value);
    [F: Copy + Sync + 'static] F => Closure<F>, |closure, _| Ok(closure);
    [T: DeviceCopy] SharedLen => DynShared<T>, |len, binder| Ok(binder.room::<T>(len.0));
    [T: DeviceCopy] &mut Buffer<[T]> => HandOff<'a, T>, |buffer, binder| binder.hand_off(binder.buffer(buffer)?);
    [T: Shape<Elem: DeviceCopy> + ?Sized + 'static] &Buffer<T> => Global<'a, T>,
        |buffer, binder| binder.buffer(buffer);
    [T: Shape<Elem: DeviceCopy> + ?Sized + 'static] &mut Buffer<T> => Output<'a, T>,
        |buffer, binder| binder.buffer(buffer);
}

/// A tuple with one [`Argument`] for each parameter that follows a kernel's [`Block`].
#[diagnostic::on_unimplemented(
    message = "the arguments `{Self}` do not fit a kernel that takes `{P}`",
    label = "expected a tuple with one argument for each parameter after the `Block`",
    note = "a `DynShared` parameter needs its length, as `SharedLen(n)`",
    note = "a tuple of one needs a comma: `(&mut out,)`"
)]
pub trait Arguments<P: Signature> {
    #[doc(hidden)]
    fn bind(self, binder: &mut Binder) -> Result<P::Raw, Error>;
}

macro_rules! tuples {
    ($($P:ident $A:ident $index:tt)*) => {
        impl<const N: usize, $($P: Parameter, $A: Argument<$P>),*> Arguments<(Block<N>, $($P),*)> for ($($A,)*) {
            #[allow(unused_variables, reason = "a kernel may have no parameters")]
            fn bind(self, binder: &mut Binder) -> Result<($($P::Raw,)*), Error> {
                Ok(($(self.$index.bind(binder)?,)*))
            }
        }
    };
}
warpsafe_device::__arities!(tuples);
