//! Lends a tensor to warpsafe, if a kernel can use it as it is.

use crate::import::{Streams, import, wrong_device};
use crate::place::Place;
use dlpark::ffi::{DLDataType, DLDataTypeCode, DLDeviceType};
use dlpark::python::ImportedDlpack;
use dlpark::{DlpackElement, DlpackFlags, TensorRef};
use pyo3::exceptions::{PyBufferError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use std::fmt::Display;
use warpsafe::{Bits, Buffer, Device, Matrix};

pub struct Tensor {
    name: &'static str,
    imported: ImportedDlpack,
    pub place: Place,
}

impl Tensor {
    pub fn input(name: &'static str, object: &Bound<PyAny>, streams: &mut Streams) -> PyResult<Self> {
        let (imported, stream) = import(name, object, streams)?;
        let device = imported.validate().map_err(|error| PyBufferError::new_err(error.to_string()))?.device();
        let place = match (device.device_type, stream) {
            (DLDeviceType::CPU, _) => Place::Cpu,
            (DLDeviceType::CUDA | DLDeviceType::CUDAMANAGED, Some(stream)) => {
                Place::gpu(device.device_id, stream)
            }
            (kind, _) => return Err(wrong_device(name, kind)),
        };
        Ok(Self { name, imported, place })
    }

    pub fn output(name: &'static str, object: &Bound<PyAny>, streams: &mut Streams) -> PyResult<Self> {
        let tensor = Self::input(name, object, streams)?;
        match tensor.imported.flags().intersects(DlpackFlags::READ_ONLY | DlpackFlags::IS_COPIED) {
            true => Err(tensor.refuse("is read-only")),
            false => Ok(tensor),
        }
    }

    fn view(&self) -> TensorRef<'_> {
        self.imported.validate().expect("it was valid when it was imported")
    }

    fn refuse(&self, problem: impl Display) -> PyErr {
        PyValueError::new_err(format!("`{}` {problem}", self.name))
    }

    pub fn shape(&self) -> &[i64] {
        self.view().shape()
    }

    pub fn expect_shape(&self, shape: &[i64]) -> PyResult<()> {
        match self.shape() {
            own if own == shape => Ok(()),
            own => Err(self.refuse(format!("has the shape {own:?}, but must have {shape:?}"))),
        }
    }

    pub fn device_with(&self, other: &Self) -> PyResult<&'static Device> {
        match self.place == other.place {
            true => self.place.device(),
            false => {
                Err(self.refuse(format!("is on {}, but `{}` is on {}", self.place, other.name, other.place)))
            }
        }
    }

    /// All the elements, row by row.
    ///
    /// # Safety
    ///
    /// As [`Device::borrow_buffer`], and `device` must be this tensor's.
    pub unsafe fn line<T: Bits + DlpackElement>(&self, device: &Device) -> PyResult<Buffer<[T]>> {
        let view = self.view();
        if !view.is_compact().unwrap_or(false) {
            let strides = view.strides().unwrap_or_default();
            return Err(self.refuse(format!("has the strides {strides:?}, but must be contiguous")));
        }
        // SAFETY: passed on to the caller.
        unsafe { self.borrow(device, view.num_elements()) }
    }

    /// # Safety
    ///
    /// As [`line`](Self::line).
    pub unsafe fn matrix<T: Bits + DlpackElement>(&self, device: &Device) -> PyResult<Buffer<Matrix<T>>> {
        let &[rows, cols] = self.shape() else {
            return Err(
                self.refuse(format!("has the shape {:?}, but must have two dimensions", self.shape()))
            );
        };
        let is_compact = self.view().is_compact().unwrap_or(false);
        let pitch = match self.view().strides() {
            _ if is_compact => cols,
            Some(&[pitch, step]) if (step == 1 || cols == 1) && pitch >= cols => pitch,
            strides => {
                let strides = strides.unwrap_or_default();
                return Err(self.refuse(format!(
                    "has the strides {strides:?}, but its rows must be contiguous, in order"
                )));
            }
        };
        let [rows, cols, pitch] = [rows, cols, pitch].map(|side| side as usize);
        // SAFETY: passed on to the caller. No kernel touches the gaps.
        let all = unsafe { self.borrow(device, (rows * pitch).saturating_sub(pitch - cols)) }?;
        all.into_pitched(rows, cols, pitch).map_err(crate::raise)
    }

    unsafe fn borrow<T: Bits + DlpackElement>(&self, device: &Device, len: usize) -> PyResult<Buffer<[T]>> {
        let view = self.view();
        if !view.dtype().is::<T>() {
            let (found, needed) = (dtype_name(view.dtype()), dtype_name(DLDataType::of::<T>()));
            return Err(PyTypeError::new_err(format!(
                "`{}` has the dtype {found}, but must have {needed}",
                self.name
            )));
        }
        let address = view.data_ptr().expose_provenance() as u64 + view.byte_offset();
        // SAFETY: passed on to the caller.
        unsafe { device.borrow_buffer(address, len) }
            .map_err(|error| self.refuse(format!("is refused, as {error}")))
    }
}

fn dtype_name(dtype: DLDataType) -> String {
    let kind = match dtype.code {
        DLDataTypeCode::INT => "int",
        DLDataTypeCode::UINT => "uint",
        DLDataTypeCode::FLOAT => "float",
        DLDataTypeCode::BFLOAT => "bfloat",
        DLDataTypeCode::COMPLEX => "complex",
        DLDataTypeCode::BOOL => return "bool".into(),
        DLDataTypeCode(code) => return format!("of DLPack's code {code}"),
    };
    format!("{kind}{}", dtype.bits)
}
