//! Finds a kernel among those that the build embedded in this program.

use crate::{Error, Kernel};
use std::any::{TypeId, type_name};
use std::panic::Location;
use std::path::Path;
use warpsafe_abi::image::{self, CompiledKernel, Package, Record};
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

/// What the build made of `kernel`, for the oldest of its architectures. It needs no GPU.
#[track_caller]
pub fn compiled<K: Kernel<P>, P: Signature>(kernel: K) -> Result<Compiled, Error> {
    let CompiledKernel { ptx, shared_bytes, .. } = Identity::of(&kernel).find(None)?;
    Ok(Compiled { ptx, shared_bytes: shared_bytes as usize })
}

/// What the host knows a kernel by.
#[derive(Clone, Copy)]
pub struct Identity {
    /// Exact, but meaningless to the device build.
    pub id: TypeId,
    pub name: &'static str,
    site: &'static Location<'static>,
    pub fingerprint: u64,
    pub cluster_blocks: u32,
}

impl Identity {
    #[track_caller]
    pub fn of<K: Kernel<P>, P: Signature>(kernel: &K) -> Self {
        kernel::request(kernel);
        let fingerprint = Arguments::<K, P>::FINGERPRINT;
        Self {
            id: TypeId::of::<K>(),
            name: type_name::<K>(),
            site: Location::caller(),
            fingerprint,
            cluster_blocks: P::CLUSTER_BLOCKS as u32,
        }
    }

    /// Refuses a launch that needs more of `resource` than there is.
    #[inline]
    pub fn within(&self, resource: &'static str, needed: u128, available: usize) -> Result<(), Error> {
        match needed <= available as u128 {
            true => Ok(()),
            false => Err(Error::Limit { kernel: self.name, resource, needed, available }),
        }
    }

    /// The newest code that a GPU of this compute capability can run, or without one the oldest.
    pub fn find(&self, gpu: Option<(u32, u32)>) -> Result<CompiledKernel<'static>, Error> {
        let mut versions = Vec::from_iter(image::kernels(section()).filter(|kernel| {
            kernel.name == self.name && (!kernel.ambiguous || self.match_of(kernel).is_some())
        }));
        let closest = versions.iter().map(|kernel| self.match_of(kernel)).max();
        versions.retain(|kernel| Some(self.match_of(kernel)) == closest);
        let targets = Vec::from_iter(versions.iter().map(|kernel| image::target(kernel.ptx)));
        let gpu = gpu.map(|(major, minor)| 10 * major + minor);
        let reason = match (choose(&targets, gpu).map(|index| versions[index].clone()), difference()) {
            (None, _) if !targets.is_empty() => {
                format!(
                    "it was built for {}, and this GPU is sm_{}",
                    targets.join(" and "),
                    gpu.unwrap_or_default()
                )
            }
            (None, _) => why_missing(),
            (Some(_), Some(difference)) => difference,
            (Some(kernel), None) if kernel.fingerprint != self.fingerprint => MISMATCH.into(),
            (Some(kernel), None) => return Ok(kernel),
        };
        Err(Error::NotCompiled { kernel: self.name, reason })
    }

    /// How much of this launch's path is that of one of `kernel`. When cargo installs a package that
    /// it has fetched, only the host's path is absolute.
    fn match_of(&self, kernel: &CompiledKernel) -> Option<usize> {
        let (file, position) = (Path::new(self.site.file()), (self.site.line(), self.site.column()));
        let sites = kernel.sites.iter().filter(|site| (site.line, site.column) == position);
        sites.filter(|site| file.ends_with(site.file)).map(|site| site.file.len()).max()
    }
}

fn choose(targets: &[&str], gpu: Option<u32>) -> Option<usize> {
    let all = targets.iter().map(|target| image::capability(target)).zip(0..);
    let best = match gpu {
        Some(gpu) => all.filter(|&((needed, is_exact), _)| needed == gpu || needed < gpu && !is_exact).max(),
        None => all.min(),
    };
    best.map(|(_, index)| index)
}

const MISMATCH: &str = "its parameters have other types in the device build than on the host. Look for \
    `cfg(warpsafe_gpu)` on a type, or on a dependency that turns on a feature";

/// How the device build differs from the host's, and what to do about it.
fn difference() -> Option<String> {
    let (mut hosts, mut devices) = (Vec::new(), Vec::new());
    for record in image::records(section()) {
        match record {
            Record::Host(package) if !hosts.contains(&package) => hosts.push(package),
            Record::Device(package) => devices.push(package),
            _ => {}
        }
    }
    let list = |features: &str| format!("{:?}", Vec::from_iter(features.split_terminator(',')));
    hosts.iter().filter(|host| !devices.contains(host)).find_map(|&Package { name, version, features }| {
        let namesakes = devices.iter().filter(|device| device.name == name);
        let device = namesakes.max_by_key(|device| device.version == version)?;
        Some(match device.version == version {
            true => format!(
                "`{name}` has the features {0} on the host, but {1} in the device build, which does not see \
                 those turned on under `cfg(not(warpsafe_gpu))`. In the Cargo.toml of the \
                 package that has the build.rs, depend on `{name}` with `features = {0}`",
                list(features),
                list(device.features),
            ),
            false => format!(
                "`{name}` is at version {version} on the host, but at {} in the device build. Give \
                 `cargo install` the option `--locked`",
                device.version,
            ),
        })
    })
}

fn why_missing() -> String {
    let failures = image::records(section()).filter_map(|record| match record {
        Record::Failure(text) => Some(text),
        _ => None,
    });
    match failures.last() {
        Some(text) => text.into(),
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_gpu_gets_the_newest_code_that_it_can_run() {
        let targets = ["sm_90a", "sm_80", "sm_90", "sm_120"];
        let chosen = |gpu| super::choose(&targets, gpu).map(|index| targets[index]);
        assert_eq!(
            [75, 86, 90, 100].map(Some).map(chosen),
            [None, Some("sm_80"), Some("sm_90a"), Some("sm_90")]
        );
        assert_eq!(chosen(None), Some("sm_80"));
    }
}
