//! Another library's slices as a kernel's arguments.

use crate::Error;
use crate::argument::Binder;
use crate::buffer::matrix_of;
use crate::order::Access;
use warpsafe_device::kernel::{RawBuffer, Rectangle};

/// See [`matrix`].
pub struct AsMatrix<B>(pub(super) B, pub(super) usize, pub(super) usize);

/// Passes all of a buffer of cust's or cudarc's as `rows` rows of `cols`.
pub fn matrix<B>(buffer: B, rows: usize, cols: usize) -> AsMatrix<B> {
    AsMatrix(buffer, rows, cols)
}

impl Binder<'_> {
    pub(super) fn borrow<T>(
        &mut self,
        address: u64,
        len: usize,
        is_write: bool,
    ) -> Result<RawBuffer<usize>, Error> {
        let (address, layout) = super::locate::<T>(address, len)?;
        self.accesses.add(
            self.device,
            Access { memory: None, bytes: address..address + layout.size() as u64, is_write },
        )?;
        Ok(RawBuffer { address, extent: len })
    }
}

/// Makes each type an argument for every kind of buffer parameter. `$read` and `$write` are methods of [`Binder`].
macro_rules! slices {
    ($read:ident, $write:ident, T: $Bound:path; $($Slice:ty),*) => {$($crate::argument::arguments! {
        [T: DeviceCopy + $Bound] &$Slice => Global<'a, [T]>, |slice, binder| binder.$read(slice);
        [T: DeviceCopy + $Bound] &mut $Slice => Output<'a, [T]>, |slice, binder| binder.$write(slice);
        [T: DeviceCopy + $Bound] &mut $Slice => HandOff<'a, T>,
            |slice, binder| binder.$write(slice).and_then(|raw| binder.hand_off(raw));
        [T: DeviceCopy + $Bound] AsMatrix<&$Slice> => Global<'a, Matrix<T>>,
            |matrix, binder| $crate::interop::slices::shaped(binder.$read(matrix.0)?, matrix.1, matrix.2);
        [T: DeviceCopy + $Bound] AsMatrix<&mut $Slice> => Output<'a, Matrix<T>>,
            |matrix, binder| $crate::interop::slices::shaped(binder.$write(matrix.0)?, matrix.1, matrix.2);
    })*};
}
pub(super) use slices;

pub(super) fn shaped(raw: RawBuffer<usize>, rows: usize, cols: usize) -> Result<RawBuffer<Rectangle>, Error> {
    Ok(RawBuffer { address: raw.address, extent: matrix_of(raw.extent, rows, cols)? })
}
