//! Turns the LLVM bitcode of one program into checked PTX. `warpsafe-build` drives it.
//!
//! The stages, in order, each in the module of that name:
//!
//! 1. `link` gathers what the kernels reach, and cuts it into one module for each kernel.
//! 2. `prepare` retargets that module to the GPU, gives it an entry point and inlines it.
//! 3. `check` proves the language's rules on a fully inlined copy, with the facts from `analysis`.
//! 4. `shared` places the boxes and chooses the barriers to keep, from the same facts.
//! 5. `lower` defines the markers, optimises, and emits PTX.
//! 6. `report` says what the result costs.
//!
//! LLVM ends the process on some inputs, so call this in a process of its own.

mod analysis;
mod architecture;
mod check;
mod diagnostic;
mod kernel;
mod link;
mod llvm;
mod lower;
mod parallel;
mod prepare;
mod report;
mod shared;
mod timing;

pub use architecture::Architectures;

use architecture::Architecture;
use diagnostic::{Code, Diagnostic};
use kernel::Compiled;
use link::Unit;
use llvm::Frame;
use rustc_hash::FxHashMap;
use std::io;
use std::path::{Path, PathBuf};
use warpsafe_abi::image::{self, CompiledKernel, Record, Site};

/// A sentence that names the Rust toolchains that are known to work.
pub const TOOLCHAINS: &str = env!("WARPSAFE_TOOLCHAINS");

/// What a linker would be given for one executable.
pub struct Program {
    /// Bitcode files and rlibs.
    pub inputs: Vec<PathBuf>,
    /// The inputs under this directory are the standard library.
    pub sysroot: PathBuf,
    /// Another back end's code for some of the kernels. Those are checked, and not compiled.
    pub foreign: Option<warpsafe_abi::foreign::Module>,
}

/// An image with a record for each kernel of `program` and each architecture, and one for each error.
///
/// Relative source paths are read from the current directory.
///
/// A kernel that has not changed is copied from `earlier`, which must be an image that this same
/// compiler made for the same architectures.
pub fn compile(program: &Program, architectures: &Architectures, earlier: &[u8]) -> io::Result<Vec<u8>> {
    let units = timing::measure("link", || link::units(program))?;
    let mut known = FxHashMap::<u64, Vec<CompiledKernel>>::default();
    for kernel in image::kernels(earlier) {
        let versions = known.entry(kernel.digest).or_default();
        if versions.iter().all(|old| image::target(old.ptx) != image::target(kernel.ptx)) {
            versions.push(kernel);
        }
    }
    let kept = |unit: &Unit| known.get(&unit.part.digest).or(known.get(&unit.part.digest_with_lines));
    let size = |unit: &Unit| unit.part.bitcode.len();
    let results = parallel::map(&units, size, |unit| {
        kept(unit)
            .is_none()
            .then(|| kernel::compile(&unit.part.bitcode, architectures, program.foreign.as_ref()))
    });

    let (mut kernels, mut errors) = (Vec::<CompiledKernel>::new(), Vec::new());
    for (unit @ Unit { part, sites }, result) in units.iter().zip(&results) {
        let versions = match result {
            None => kept(unit).expect("it was not compiled").clone(),
            Some(Ok(versions)) => {
                let has_warnings = versions.iter().any(|compiled| !compiled.warnings.is_empty());
                let digest = if has_warnings { part.digest_with_lines } else { part.digest };
                versions.iter().map(|compiled| record(compiled, digest)).collect()
            }
            Some(Err(found)) => {
                errors.extend(found.iter().cloned());
                continue;
            }
        };
        for kernel in versions {
            let sites = sites.iter().map(|(file, line, column)| Site { file, line: *line, column: *column });
            errors.extend(add(
                &mut kernels,
                CompiledKernel { sites: sites.collect(), ambiguous: false, ..kernel },
            ));
        }
    }
    errors.sort();
    errors.dedup();
    kernels.sort_by_key(|kernel| (kernel.name, kernel.sites.first().copied()));

    let mut image = Vec::new();
    kernels.into_iter().for_each(|kernel| Record::Kernel(kernel).write(&mut image));
    errors.iter().for_each(|error| Record::Failure(&error.render()).write(&mut image));
    timing::print();
    Ok(image)
}

/// Whether cargo fetched or vendored the package in `root`.
pub fn is_fetched(root: &Path) -> bool {
    [".cargo-ok", ".cargo-checksum.json"].iter().any(|name| root.join(name).exists())
}

fn record(compiled: &Compiled, digest: u64) -> CompiledKernel<'_> {
    CompiledKernel {
        name: &compiled.name,
        sites: Vec::new(),
        digest,
        ambiguous: false,
        fingerprint: compiled.fingerprint,
        entry: &compiled.entry,
        ptx: &compiled.ptx,
        shared_bytes: compiled.shared_bytes,
        cooperative: compiled.cooperative,
        open_stack: compiled.open_stack,
        report: &compiled.report,
        warnings: &compiled.warnings,
        export: &compiled.export,
    }
}

/// The host knows a kernel by its name and its launch site, so those must tell all bodies apart.
fn add<'a>(kernels: &mut Vec<CompiledKernel<'a>>, mut new: CompiledKernel<'a>) -> Option<Diagnostic> {
    let is_twin = |old: &&mut CompiledKernel| {
        (old.name, old.fingerprint, old.ptx) == (new.name, new.fingerprint, new.ptx)
    };
    let is_rival = |old: &&mut CompiledKernel| {
        old.name == new.name && image::target(old.ptx) == image::target(new.ptx) && !is_twin(old)
    };
    let mut clash = None;
    for old in kernels.iter_mut().filter(is_rival) {
        clash = clash.or(old.sites.iter().find(|site| new.sites.contains(site)).copied());
        (old.ambiguous, new.ambiguous) = (true, true);
    }
    let error = clash.map(|Site { file, line, column }| {
        let launch =
            Frame { directory: PathBuf::new(), file: file.into(), line, column, function: String::new() };
        Diagnostic::new(
            Code::AmbiguousKernel,
            format!("two different kernels named `{}` share one launch", new.name),
        )
        .at_frames(vec![launch], "the host cannot tell which one it needs here")
        .help("add `#[track_caller]` to the function that holds the launch, or use named functions")
    });
    match kernels.iter_mut().find(is_twin) {
        Some(twin) => twin.sites.extend(new.sites),
        None => kernels.push(new),
    }
    error
}
