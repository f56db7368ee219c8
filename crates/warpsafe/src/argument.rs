//! Turns the host's arguments into the bytes of a launch.

use crate::order::{Access, Accesses};
use crate::*;
use warpsafe_device::kernel::{RawBuffer, Room, Signature};

/// The argument for a [`DynShared`] parameter: its length in elements, never in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedLen(pub usize);

/// What the compiler takes the start of a buffer to be aligned to.
pub const MIN_ALIGN: usize = 16;

/// A launch that is being put together.
pub struct Binder<'a> {
    pub(crate) device: &'a Device,
    blocks: u128,
    pub(crate) shared_bytes: u128,
    pub(crate) accesses: Accesses<'a>,
    /// Each output that is not aligned, and the copy that the kernel writes in its place.
    pub(crate) stand_ins: Vec<[Buffer<[u8]>; 2]>,
    #[cfg(feature = "cudarc")]
    pub(crate) records: smallvec::SmallVec<[cudarc::driver::SyncOnDrop<'a>; 4]>,
}

impl<'a> Binder<'a> {
    #[inline]
    pub(crate) fn new(device: &'a Device, blocks: usize) -> Self {
        Self {
            device,
            blocks: blocks as u128,
            shared_bytes: 0,
            accesses: Accesses::default(),
            stand_ins: Vec::new(),
            #[cfg(feature = "cudarc")]
            records: Default::default(),
        }
    }

    fn buffer<T: Shape + ?Sized>(
        &mut self,
        buffer: &'a Buffer<T>,
        is_write: bool,
    ) -> Result<RawBuffer<T::Extent>, Error> {
        self.accesses.add(self.device, Access::of(buffer, is_write))?;
        let address = match buffer.address().is_multiple_of(MIN_ALIGN as u64) {
            true => buffer.address(),
            false => self.stand_in(buffer.as_bytes(), is_write)?,
        };
        Ok(RawBuffer { address, extent: buffer.extent })
    }

    #[cold]
    fn stand_in(&mut self, original: Buffer<[u8]>, is_write: bool) -> Result<u64, Error> {
        let copy = original.uninitialised_twin(&self.device.backend)?;
        self.replace(original, copy, is_write)
    }

    /// Has the kernel use `copy` in place of `original`, and returns its address.
    pub(crate) fn replace(
        &mut self,
        original: Buffer<[u8]>,
        mut copy: Buffer<[u8]>,
        is_write: bool,
    ) -> Result<u64, Error> {
        self.device.copy(&original, &mut copy)?;
        self.accesses.add(self.device, Access::of(&copy, is_write).keep())?;
        let address = copy.address();
        self.stand_ins.extend(is_write.then_some([original, copy]));
        Ok(address)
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
        let arrivals = self.device.zeros::<u32>(1)?;
        self.accesses.add(self.device, Access::of(&arrivals, true).keep())?;
        Ok((values, arrivals.address()))
    }
}

/// A host value that can be passed for the kernel parameter `P`.
///
/// | Parameter | Argument |
/// |---|---|
/// | [`Global`] | `&buffer` |
/// | [`Output`], [`HandOff`] | `&mut buffer` |
/// | [`TensorMap`](tensor::TensorMap) | `&matrix` |
/// | [`TensorMapMut`](tensor::TensorMapMut) | `&mut matrix` |
/// | [`DynShared`] | [`SharedLen`] |
/// | [`Constant`] | `&value` |
/// | [`Closure`] | a function or a `move` closure |
/// | plain data | a value of exactly that type |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for the kernel parameter `{P}`",
    label = "the arguments do not match the kernel's signature",
    note = "`Global` takes `&buffer`, `Output` takes `&mut buffer`, `DynShared` takes `SharedLen(n)`",
    note = "`TensorMap` takes `&matrix`, `TensorMapMut` takes `&mut matrix`, and `buffer.into_matrix(..)` makes one",
    note = "`Constant` takes `&value`, and any other parameter takes a value of exactly its type"
)]
pub trait Argument<P: Parameter> {
    // Other crates cannot name `Binder`, so they cannot implement this.
    #[doc(hidden)]
    fn bind<'b>(self, binder: &mut Binder<'b>) -> Result<P::Raw, Error>
    where
        Self: 'b;
}

macro_rules! arguments {
    ($([$($generics:tt)*] $Host:ty => $P:ty, |$this:tt, $binder:tt| $bind:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> Argument<$P> for $Host {
            fn bind<'b>(self, $binder: &mut Binder<'b>) -> Result<<$P as Parameter>::Raw, Error> where Self: 'b {
                let $this = self;
                $bind
            }
        }
    )*};
}
pub(crate) use arguments;

arguments! {
    [T: DeviceCopy] T => T, |value, _| Ok(value);
    [T: DeviceCopy] &T => Constant<'a, T>, |value, _| Ok(*value);
    [F: Copy + Sync + 'static] F => Closure<F>, |closure, _| Ok(closure);
    [T: DeviceCopy] &Pinned<T> => Global<'a, [T]>, |pinned, binder| binder.buffer(pinned, false);
    [T: DeviceCopy] &mut Pinned<T> => Output<'a, [T]>, |pinned, binder| binder.buffer(pinned, true);
    [T: DeviceCopy] SharedLen => DynShared<T>, |len, binder| Ok(binder.room::<T>(len.0));
}

macro_rules! inputs {
    ($($Buffer:ty),*) => {arguments! {$(
        [T: Shape<Elem: DeviceCopy> + ?Sized + 'static] &$Buffer => Global<'a, T>,
            |buffer, binder| binder.buffer(buffer, false);
    )*}};
}
inputs!(Buffer<T>, Slice<'_, T>, SliceMut<'_, T>);

macro_rules! outputs {
    ($($Buffer:ident $(<$life:lifetime>)?),*) => {arguments! {$(
        [T: Shape<Elem: DeviceCopy> + ?Sized + 'static] &mut $Buffer<$($life,)? T> => Output<'a, T>,
            |buffer, binder| binder.buffer(buffer, true);
        [T: DeviceCopy] &mut $Buffer<$($life,)? [T]> => HandOff<'a, T>,
            |buffer, binder| binder.buffer(buffer, true).and_then(|raw| binder.hand_off(raw));
    )*}};
}
outputs!(Buffer, SliceMut<'_>);

/// A tuple with one [`Argument`] for each parameter that follows a kernel's [`Block`].
#[diagnostic::on_unimplemented(
    message = "the arguments `{Self}` do not fit a kernel that takes `{P}`",
    label = "expected a tuple with one argument for each parameter after the `Block`",
    note = "a `DynShared` parameter needs its length, as `SharedLen(n)`",
    note = "a tuple of one needs a comma: `(&mut out,)`"
)]
pub trait Arguments<P: Signature> {
    #[doc(hidden)]
    fn bind<'b>(self, binder: &mut Binder<'b>) -> Result<P::Raw, Error>
    where
        Self: 'b;
}

macro_rules! tuples {
    ($($P:ident $A:ident $index:tt)*) => {
        impl<U: Unit, $($P: Parameter, $A: Argument<$P>),*> Arguments<(U, $($P),*)> for ($($A,)*) {
            #[allow(unused_variables, reason = "a kernel may have no parameters")]
            fn bind<'b>(self, binder: &mut Binder<'b>) -> Result<($($P::Raw,)*), Error> where Self: 'b {
                Ok(($(self.$index.bind(binder)?,)*))
            }
        }
    };
}
warpsafe_device::__arities!(tuples);
