//! The handle through which the device's algorithms are called.

use crate::chain::Links;
use crate::scratch::Pool;
use warpsafe::Device;

/// The algorithms on one device, with the scratch memory that they share. Keep it from call to call.
///
/// A method queues its work and returns. An argument that does not fit gives
/// [`Error::Argument`](warpsafe::Error::Argument), and then nothing is written.
///
/// Each method is generic or inline, so a program carries only the kernels of those that it calls.
pub struct Algorithms<'a> {
    pub(crate) device: &'a Device,
    pub(crate) pool: Pool,
    pub(crate) links: Links,
}

impl<'a> Algorithms<'a> {
    /// It allocates nothing until it is used, and frees its scratch memory when it is dropped.
    pub fn new(device: &'a Device) -> Self {
        Self { device, pool: Pool::default(), links: Links::default() }
    }
}
