//! The device and stream that a tensor's work goes on.

use crate::raise;
use pyo3::PyResult;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ptr;
use std::sync::Mutex;
use warpsafe::{Device, Error};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Cpu,
    Gpu { index: usize, stream: usize },
}

impl Place {
    pub fn gpu(index: i32, stream: usize) -> Self {
        const LEGACY_DEFAULT: usize = 1;
        Self::Gpu { index: index as usize, stream: if stream == LEGACY_DEFAULT { 0 } else { stream } }
    }

    /// A stream loads each kernel once, so it is kept for good.
    pub fn device(self) -> PyResult<&'static Device> {
        static DEVICES: Mutex<BTreeMap<Place, &Device>> = Mutex::new(BTreeMap::new());
        let mut devices = DEVICES.lock().unwrap();
        if let Some(&device) = devices.get(&self) {
            return Ok(device);
        }
        Ok(*devices.entry(self).or_insert(Box::leak(self.open().map_err(raise)?.into())))
    }

    fn open(self) -> Result<Device, Error> {
        let Self::Gpu { index, stream } = self else { return Ok(Device::cpu()) };
        // SAFETY: it is never dropped, and is used only while the caller's library names that stream as its own.
        unsafe { Device::gpu(index)?.borrow_stream(ptr::with_exposed_provenance_mut(stream)) }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cpu => write!(out, "the CPU"),
            Self::Gpu { index, stream } => write!(out, "GPU {index} (stream {stream:#x})"),
        }
    }
}
