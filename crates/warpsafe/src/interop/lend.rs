//! Our buffers in another library's work.

use crate::order::Access;
use crate::order::Accesses;
use crate::{Buffer, Device, Error, Shape};
use std::ffi::c_void;

/// A buffer that [`Device::lend`] gives to another library. Make it from `&buffer` to be read, or from
/// `&mut buffer` to be written too.
pub struct Loan<'a>(Access<'a>);

impl<'a, T: Shape + ?Sized> From<&'a Buffer<T>> for Loan<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self(Access::of(buffer, false))
    }
}

impl<'a, T: Shape + ?Sized> From<&'a mut Buffer<T>> for Loan<'a> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        Self(Access::of(buffer, true))
    }
}

impl Device {
    /// Lets `work` queue another library's work on this stream, ordered with all other uses of `buffers`.
    ///
    /// `work` gets the `CUstream` and each buffer's address, and runs with the GPU's context current. On the CPU the
    /// stream is null, and the addresses are the host's. The buffers are locked meanwhile, so `work` must not pass
    /// them to warpsafe.
    pub fn lend<const N: usize, R>(
        &self,
        buffers: [Loan; N],
        work: impl FnOnce(*mut c_void, [u64; N]) -> R,
    ) -> Result<R, Error> {
        self.expect_live("hold another library's work")?;
        let (addresses, mut accesses) =
            (buffers.each_ref().map(|loan| loan.0.bytes.start), Accesses::default());
        buffers.into_iter().try_for_each(|loan| accesses.add(self, loan.0))?;
        let (mut work, mut result) = (Some(work), None);
        let mut call = |stream| result = work.take().map(|work| work(stream, addresses));
        accesses
            .around(&self.backend, || self.backend.with_handle(&mut call).map(|()| self.backend.ticket()))?;
        Ok(result.expect("the back end calls it"))
    }
}
