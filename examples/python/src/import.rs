//! Takes a tensor through DLPack, with the stream that its library is using.

use dlpark::ffi::DLDeviceType;
use dlpark::python::consumer::exchange::ExchangeApi;
use dlpark::python::{ImportedDlpack, dlpack_device, from_dlpack};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyDict};

/// CuPy's stream on a GPU, which one call asks for only once.
#[derive(Default)]
pub struct Streams(Option<(i32, usize)>);

pub fn import(
    name: &str,
    object: &Bound<PyAny>,
    streams: &mut Streams,
) -> PyResult<(ImportedDlpack, Option<usize>)> {
    let py = object.py();
    if let Some(cupy) = CuPy::if_loaded(py)?
        && object.is_instance(cupy.array.bind(py))?
    {
        let capsule = object.call_method(intern!(py, "__dlpack__"), (), Some(cupy.no_wait.bind(py)))?;
        let imported = from_dlpack(capsule.as_borrowed(), None, None)?;
        let index = imported.validate().map_or(0, |view| view.device().device_id);
        let stream = match streams.0 {
            Some((known, stream)) if known == index => stream,
            _ => cupy.current_stream.bind(py).call1((index,))?.getattr(intern!(py, "ptr"))?.extract()?,
        };
        streams.0 = Some((index, stream));
        Ok((imported, Some(stream)))
    } else if let Some(api) = ExchangeApi::from_object(object.as_borrowed())? {
        if object
            .getattr_opt(intern!(py, "requires_grad"))?
            .is_some_and(|flag| flag.is_truthy().unwrap_or(true))
        {
            return Err(PyValueError::new_err(format!(
                "`{name}` requires a gradient, which it would not get. Detach it"
            )));
        }
        let (tensor, stream) = api.import_managed_no_sync(object.as_borrowed())?.into_parts();
        Ok((ImportedDlpack::Versioned(tensor), Some(stream.expose_provenance())))
    } else if object.hasattr(intern!(py, "__dlpack__"))? {
        match dlpack_device(object.as_borrowed())?.device_type {
            DLDeviceType::CPU => Ok((from_dlpack(object.as_borrowed(), None, None)?, None)),
            kind => Err(wrong_device(name, kind)),
        }
    } else {
        Err(PyTypeError::new_err(format!(
            "`{name}` is a {}, which is not an array",
            object.get_type().name()?
        )))
    }
}

/// CuPy has no table of C functions, through which PyTorch gives its tensors and its stream.
struct CuPy {
    array: Py<PyAny>,
    current_stream: Py<PyAny>,
    no_wait: Py<PyDict>,
}

impl CuPy {
    fn if_loaded(py: Python) -> PyResult<Option<&'static Self>> {
        static CUPY: PyOnceLock<CuPy> = PyOnceLock::new();
        static MODULES: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
        if let Some(cupy) = CUPY.get(py) {
            return Ok(Some(cupy));
        }
        let Some(cupy) = MODULES.import(py, "sys", "modules")?.get_item(intern!(py, "cupy"))? else {
            return Ok(None);
        };
        let load = || {
            let no_wait = [("stream", -1)].into_py_dict(py)?;
            let current_stream = cupy.getattr("cuda")?.getattr("get_current_stream")?.unbind();
            PyResult::Ok(Self {
                array: cupy.getattr("ndarray")?.unbind(),
                current_stream,
                no_wait: no_wait.unbind(),
            })
        };
        CUPY.get_or_try_init(py, load).map(Some)
    }
}

pub fn wrong_device(name: &str, DLDeviceType(kind): DLDeviceType) -> PyErr {
    let why = "but only arrays on the CPU, and PyTorch's and CuPy's on an NVIDIA GPU, can be used";
    PyValueError::new_err(format!("`{name}` is on a device of DLPack's type {kind}, {why}"))
}
