//! Needs the inputs of a link. Gives one module for each kernel, with all that the kernel reaches.

mod library;
mod replace;
mod sites;
mod split;
mod stand_ins;

pub use replace::RUST_CUDA;
pub use sites::read_location;

use crate::llvm::{Context, Linkage, Module, Value};
use crate::{Program, parallel};
use library::Library;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::symbol;

/// What the function that asks for a unit's kernel is renamed to.
pub const REQUEST: &str = "warpsafe.request";

/// The Rust functions that lowering adds calls to.
pub const SUPPORT: [&str; 2] = [symbol!(report), symbol!(grid_barrier)];

/// Each round follows calls one crate further.
const MAX_ROUNDS: usize = 200;

pub struct Unit {
    pub part: split::Part,
    /// The file, line and column of each launch.
    pub sites: BTreeSet<(String, u32, u32)>,
}

pub fn units(program: &Program) -> io::Result<Vec<Unit>> {
    let files = library::read(program)?;
    let (library, context) = (Library::new(&files)?, Context::new());
    let module = context.empty_module();
    let with_requests =
        |&bitcode: &_| Context::new().skim(bitcode).function(Marker::Kernel.symbol()).map(|_| bitcode);
    let members = Vec::from_iter(library.outside_sysroot());
    for bitcode in parallel::map(&members, |bitcode| bitcode.len(), with_requests).into_iter().flatten() {
        link(&module, context.read(bitcode), Linkage::LLVMWeakODRLinkage);
    }
    let requests: Vec<_> =
        module.calls_to(Marker::Kernel.symbol()).into_iter().map(Value::function).collect();
    if requests.is_empty() {
        return Ok(Vec::new());
    }
    let sites: Vec<_> = requests.iter().map(|&request| sites::of(request)).collect();

    // From here on, LLVM drops whatever no request reaches.
    forget_used(&module);
    set_public_linkage(&module, Linkage::LLVMLinkOnceODRLinkage);
    for (index, request) in requests.iter().enumerate() {
        request.rename(&request_name(index));
        request.set_linkage(Linkage::LLVMExternalLinkage);
    }
    resolve(&context, &module, &library);

    set_public_linkage(&module, Linkage::LLVMLinkOnceODRLinkage);
    let parts = split::parts(&module.bitcode(), 0..requests.len());
    Ok(parts.into_iter().zip(sites).map(|(part, sites)| Unit { part, sites }).collect())
}

fn request_name(index: usize) -> String {
    format!("{REQUEST}.{index}")
}

/// With `linkonce` linkage, LLVM takes only what `module` refers to.
fn link(module: &Module, other: Module, linkage: Linkage) {
    other.remove_assembly();
    set_public_linkage(&other, linkage);
    module.link(other);
}

/// Removes the lists that keep `#[used]` statics and constructors alive.
fn forget_used(module: &Module) {
    module.variables().into_iter().filter(|&variable| is_list(variable)).for_each(Value::erase);
}

fn is_list(symbol: Value) -> bool {
    symbol.linkage() == Linkage::LLVMAppendingLinkage
}

fn set_public_linkage(module: &Module, linkage: Linkage) {
    let public = module.symbols().into_iter().filter(|symbol| !symbol.is_declaration() && !symbol.is_local());
    public.filter(|&symbol| !is_list(symbol)).for_each(|symbol| symbol.set_linkage(linkage));
}

/// Links definitions until only the symbols that no input defines are missing.
fn resolve(context: &Context, module: &Module, library: &Library) {
    let mut wanted: Vec<String> = SUPPORT.map(String::from).into();
    for round in 0.. {
        module.run("function(lower-invoke,unreachableblockelim)", None);
        module.functions().into_iter().for_each(Value::remove_personality);
        module.run("globaldce", None);
        let replacements = replace::find(module, library);
        let stays = |symbol: &Value| replacements.iter().all(|replacement| replacement.function != *symbol);
        wanted.extend(replacements.iter().filter_map(|replacement| replacement.stand_in.clone()));
        wanted.extend(
            module
                .symbols()
                .into_iter()
                .filter(|s| s.is_declaration() && stays(s) && !needs_system(*s))
                .map(Value::name),
        );

        let mut members = BTreeMap::<usize, Vec<String>>::new();
        for (member, name) in wanted.drain(..).filter_map(|name| Some((library.definer(&name)?, name))) {
            members.entry(member).or_default().push(name);
        }
        // What is still missing at the limit is reported as a call that a GPU cannot make.
        if members.is_empty() && replacements.is_empty() || round == MAX_ROUNDS {
            return;
        }
        // Linking replaces declarations, so handles do not last.
        let replacements: Vec<_> =
            replacements.into_iter().map(|r| (r.function.name(), r.stand_in)).collect();
        for (member, names) in members {
            let other = context.skim(library.bitcode(member));
            for function in names.iter().filter_map(|name| other.function(name)) {
                module.declare(&function.name(), function.signature());
            }
            forget_used(&other);
            link(module, other, Linkage::LLVMLinkOnceODRLinkage);
        }
        replacements.iter().for_each(|(name, stand_in)| replace::apply(module, name, stand_in.as_deref()));
        let support = SUPPORT.iter().filter_map(|name| module.function(name));
        support.for_each(|function| function.set_linkage(Linkage::LLVMExternalLinkage));
    }
}

/// What `std` adds to `core` needs an operating system. Left undefined, it gives one clear error.
fn needs_system(symbol: Value) -> bool {
    symbol.path().trim_start_matches('<').starts_with("std::")
}
