//! Finds a kernel among those that the build embedded in this program.

use crate::{Error, Kernel};
use std::any::{TypeId, type_name};
use std::panic::Location;
use warpsafe_abi::image::{self, CompiledKernel, Record, Site};
use warpsafe_device::kernel::{self, Arguments, Signature};

/// What the build made of one kernel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// One whole PTX module.
    pub ptx: &'static str,
    /// The shared memory that a block uses, besides any [`DynShared`](crate::DynShared).
    pub shared_bytes: usize,
}

/// What the build made of `kernel`. It needs no GPU.
#[track_caller]
pub fn compiled<K: Kernel<P>, P: Signature>(kernel: K) -> Result<Compiled, Error> {
    let CompiledKernel { ptx, shared_bytes, .. } = Identity::of(&kernel).find()?;
    Ok(Compiled { ptx, shared_bytes: shared_bytes as usize })
}

/// What the host knows a kernel by.
pub struct Identity {
    /// Exact, but meaningless to the device build.
    pub id: TypeId,
    pub name: &'static str,
    site: &'static Location<'static>,
    fingerprint: u64,
}

impl Identity {
    #[track_caller]
    pub fn of<K: Kernel<P>, P: Signature>(kernel: &K) -> Self {
        kernel::request(kernel);
        let fingerprint = Arguments::<K, P>::FINGERPRINT;
        Self { id: TypeId::of::<K>(), name: type_name::<K>(), site: Location::caller(), fingerprint }
    }

    /// Refuses a launch that needs more of `resource` than there is.
    pub fn within(&self, resource: &'static str, needed: u128, available: usize) -> Result<(), Error> {
        match needed <= available as u128 {
            true => Ok(()),
            false => Err(Error::Limit { kernel: self.name, resource, needed, available }),
        }
    }

    pub fn find(&self) -> Result<CompiledKernel<'static>, Error> {
        let site = Site { file: self.site.file(), line: self.site.line(), column: self.site.column() };
        let harness = image::records(section()).find_map(|record| match record {
            Record::Harness(name) => Some(name),
            _ => None,
        });
        let namesakes = image::kernels(section()).filter(|kernel| kernel.name == self.name);
        // `cfg(test)` can change a kernel, so unit tests prefer their own, and nothing else does.
        let best = namesakes.filter(|kernel| !kernel.ambiguous || kernel.sites.contains(&site)).max_by_key(
            |kernel| {
                (kernel.sites.contains(&site), kernel.unit_tests == harness, kernel.unit_tests.is_none())
            },
        );
        let reason = match best {
            Some(kernel) if kernel.fingerprint == self.fingerprint => return Ok(kernel),
            Some(_) => MISMATCH.into(),
            None => why_missing(),
        };
        Err(Error::NotCompiled { kernel: self.name, reason })
    }
}

const MISMATCH: &str = "its parameters have other types in the device build than on the host. Look for \
    `cfg(warpsafe_gpu)` on a type, or for a feature that only another package or the command line turns on, \
    and turn that feature on in this package's Cargo.toml";

fn why_missing() -> String {
    let failure = image::records(section()).find_map(|record| match record {
        Record::Failure(text) => Some(text),
        _ => None,
    });
    match failure {
        Some(text) => format!("the device build failed:\n{text}"),
        None => "this program holds no PTX for it. The package needs `warpsafe-build` in its \
            `[build-dependencies]`, and this build.rs:\n\n    fn main() { warpsafe_build::build(); }\n\n\
            A kernel that is defined inside a doc test runs only on `Device::cpu()`."
            .into(),
    }
}

fn section() -> &'static [u8] {
    /// Makes the section exist in a program that has no kernels.
    #[used]
    #[unsafe(link_section = warpsafe_abi::image_section!())]
    static PADDING: u8 = 0;

    unsafe extern "C" {
        #[link_name = concat!("__start_", warpsafe_abi::image_section!())]
        static START: [u8; 0];
        #[link_name = concat!("__stop_", warpsafe_abi::image_section!())]
        static STOP: [u8; 0];
    }
    let (start, stop) = ((&raw const START).expose_provenance(), (&raw const STOP).addr());
    // SAFETY: the linker puts these symbols at the two ends of a read-only section.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start), stop - start) }
}
