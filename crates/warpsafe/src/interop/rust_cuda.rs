//! Loads PTX that the build has not seen.

use crate::embedded::Identity;
use crate::{Device, Error, Kernel};
use warpsafe_abi::foreign::Module;
use warpsafe_device::kernel::Signature;

impl Device {
    /// Has this stream's later launches of `kernel` run its code from `ptx`, which rust-cuda made.
    ///
    /// The kernel's name, block size, parameters and their layout must match those in the PTX. The CPU
    /// checks that, and goes on running the Rust. `warpsafe_build::Build::run_with_rust_cuda` is the safe
    /// way to do this.
    ///
    /// # Safety
    ///
    /// `ptx` must have been compiled from a kernel that passes the whole-kernel checks for this back end.
    #[track_caller]
    pub unsafe fn load_ptx<K: Kernel<P>, P: Signature>(&self, kernel: K, ptx: &str) -> Result<(), Error> {
        let identity = Identity::of(&kernel);
        let code = Module::parse(ptx).and_then(|module| module.kernel(identity.name, identity.fingerprint));
        let code = code.map_err(|why| Error::NotCompiled {
            kernel: identity.name,
            reason: format!("this PTX does not fit it: {why}"),
        })?;
        self.backend.load(&identity, &code.record(identity.name, identity.fingerprint))
    }
}
