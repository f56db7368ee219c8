//! Turns the LLVM bitcode of one program into checked PTX. `warpsafe-build` drives it.
//!
//! The stages, in order, each in the module of that name:
//!
//! 1. `link` gathers what the kernels reach, and cuts it into one module for each kernel.
//! 2. `prepare` retargets that module to the GPU, gives it an entry point and inlines it.
//! 3. `check` proves the language's rules on a fully inlined copy, with the facts from `analysis`.
//! 4. `shared` places the boxes and chooses the barriers to keep, from the same facts.
//! 5. `lower` defines the markers, optimises, and emits PTX.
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
mod prepare;
mod shared;
mod timing;

pub use architecture::Architecture;

use diagnostic::{Code, Diagnostic};
use kernel::Compiled;
use link::Unit;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{io, thread};
use warpsafe_abi::image::{CompiledKernel, Record, Site};

/// LLVM's passes recurse along long chains of values.
const STACK_BYTES: usize = 256 << 20;

/// What a linker would be given for one executable.
pub struct Program {
    /// Bitcode files and rlibs.
    pub inputs: Vec<PathBuf>,
    /// The inputs under this directory are the standard library.
    pub sysroot: PathBuf,
}

/// An image with a record for each kernel of `program`, and one for each error.
pub fn compile(program: &Program, architecture: Architecture) -> io::Result<Vec<u8>> {
    let units = timing::measure("link", || link::units(program))?;
    let results = in_parallel(&units, |unit| kernel::compile(&unit.bitcode, architecture));

    let (mut kernels, mut errors) = (Vec::<CompiledKernel>::new(), Vec::new());
    for (unit, result) in units.iter().zip(&results) {
        match result {
            Ok(compiled) => errors.extend(add(&mut kernels, record(unit, compiled))),
            Err(found) => errors.extend(found.iter().cloned()),
        }
    }
    errors.sort();
    kernels.sort_by_key(|kernel| (kernel.name, kernel.sites.first().copied()));

    let mut image = Vec::new();
    kernels.into_iter().for_each(|kernel| Record::Kernel(kernel).write(&mut image));
    errors.iter().for_each(|error| Record::Failure(&error.render()).write(&mut image));
    timing::print();
    Ok(image)
}

fn record<'a>(unit: &'a Unit, compiled: &'a Compiled) -> CompiledKernel<'a> {
    CompiledKernel {
        unit_tests: None,
        name: &compiled.name,
        sites: unit
            .sites
            .iter()
            .map(|(file, line, column)| Site { file, line: *line, column: *column })
            .collect(),
        ambiguous: false,
        fingerprint: compiled.fingerprint,
        entry: &compiled.entry,
        ptx: &compiled.ptx,
        shared_bytes: compiled.shared_bytes,
        cooperative: compiled.cooperative,
    }
}

/// The host knows a kernel by its name and its launch site, so those must tell all bodies apart.
fn add<'a>(kernels: &mut Vec<CompiledKernel<'a>>, mut new: CompiledKernel<'a>) -> Option<Diagnostic> {
    let is_twin = |old: &&mut CompiledKernel| {
        (old.name, old.fingerprint, old.ptx) == (new.name, new.fingerprint, new.ptx)
    };
    let mut clash = None;
    for old in kernels.iter_mut().filter(|old| old.name == new.name && !is_twin(old)) {
        clash = clash.or(old.sites.iter().find(|site| new.sites.contains(site)).copied());
        (old.ambiguous, new.ambiguous) = (true, true);
    }
    let error = clash.map(|Site { file, line, column }| {
        Diagnostic::new(
            Code::AmbiguousKernel,
            format!("two different kernels named `{}` share one launch", new.name),
        )
        .note(format!("both are launched at {file}:{line}:{column}, so the host cannot tell which it needs"))
        .help("add `#[track_caller]` to the function that holds the launch, or use named functions")
    });
    match kernels.iter_mut().find(is_twin) {
        Some(twin) => twin.sites.extend(new.sites),
        None => kernels.push(new),
    }
    error
}

fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(items.len()) {
            let worker = || std::iter::from_fn(next).for_each(|(item, result)| *result = Some(work(item)));
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).expect("a thread");
        }
    });
    results.into_iter().flatten().collect()
}
