//! Describes a matrix to the copy engine, as a kernel is launched.

use crate::argument::{Binder, arguments};
use crate::backend::{MapShape, Region};
use crate::buffer::rectangle;
use crate::memory::Kind;
use crate::order::Access;
use crate::tensor::{Mappable, RawMap, TensorMap, TensorMapMut};
use crate::{Argument, Buffer, Error, Matrix, Parameter, Slice, SliceMut};
use warpsafe_device::kernel::{RawBuffer, Rectangle};

/// The copy engine needs every row to start at a multiple of this.
const ROW_ALIGN: usize = 16;

impl<'a> Binder<'a> {
    fn tensor_map<S: Mappable>(
        &mut self,
        matrix: &'a Buffer<Matrix<S::Elem>>,
        is_write: bool,
    ) -> Result<RawMap, Error> {
        self.accesses.add(self.device, Access::of(matrix, is_write))?;
        let (element_bytes, mut address, mut extent) =
            (size_of::<S::Elem>(), matrix.address(), matrix.extent);
        // A store writes the whole of a row's last 16 bytes, and so would change what lies beyond it.
        let stored_bytes = if is_write { extent.cols() * element_bytes } else { 0 };
        if matrix.is_empty() {
            // A map has at least one element, and all that lies outside a matrix reads as zero.
            let zeros = self.device.zeros::<u8>(ROW_ALIGN)?;
            self.accesses.add(self.device, Access::of(&zeros, is_write).keep())?;
            address = zeros.address();
        } else if !(address as usize | (extent.pitch() * element_bytes) | stored_bytes)
            .is_multiple_of(ROW_ALIGN)
        {
            (address, extent) = self.padded(matrix.as_bytes(), extent, element_bytes, is_write)?;
        }
        let (rows, cols, pitch) = match matrix.is_empty() {
            true => (1, 1, ROW_ALIGN),
            false => (extent.rows(), extent.cols(), extent.pitch() * element_bytes),
        };
        let (box_sides, is_swizzled) = ([S::BOX_COLS, S::BOX_ROWS], S::IS_SWIZZLED);
        let shape = MapShape { address, sides: [cols, rows], pitch, element_bytes, box_sides, is_swizzled };
        Ok(RawMap {
            descriptor: self.device.backend.tensor_map(&shape)?,
            buffer: RawBuffer { address, extent },
        })
    }

    /// Has the kernel use a copy whose rows are aligned.
    #[cold]
    fn padded(
        &mut self,
        original: Buffer<[u8]>,
        extent: Rectangle,
        element_bytes: usize,
        is_write: bool,
    ) -> Result<(u64, Rectangle), Error> {
        let (rows, width) = (extent.rows(), extent.cols() * element_bytes);
        let pitch = width.next_multiple_of(ROW_ALIGN);
        let memory = Buffer::<[u8]>::uninitialised(&self.device.backend, rows * pitch, Kind::Device)?;
        let copy = memory.part(Region::plane(memory.address(), rows, width, pitch), rows * width);
        Ok((self.replace(original, copy, is_write)?, rectangle(rows, extent.cols(), pitch / element_bytes)?))
    }
}

arguments! {
    [S: Mappable] &Buffer<Matrix<S::Elem>> => TensorMap<'a, S>, |matrix, binder| binder.tensor_map::<S>(matrix, false);
    [S: Mappable] &Slice<'_, Matrix<S::Elem>> => TensorMap<'a, S>, |matrix, binder| binder.tensor_map::<S>(matrix, false);
    [S: Mappable] &SliceMut<'_, Matrix<S::Elem>> => TensorMap<'a, S>, |matrix, binder| binder.tensor_map::<S>(matrix, false);
    [S: Mappable] &mut Buffer<Matrix<S::Elem>> => TensorMapMut<'a, S>, |matrix, binder| binder.tensor_map::<S>(matrix, true);
    [S: Mappable] &mut SliceMut<'_, Matrix<S::Elem>> => TensorMapMut<'a, S>, |matrix, binder| binder.tensor_map::<S>(matrix, true);
}
