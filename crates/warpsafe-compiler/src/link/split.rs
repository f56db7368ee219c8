//! Needs a module in which everything is dropped unless it is asked for. Gives the part that each
//! request reaches, and a digest of it.

use super::{REQUEST, SUPPORT, request_name};
use crate::llvm::{Context, Linkage, Module, Value};
use crate::parallel;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hasher};
use std::ops::Range;

/// Taking a part means reading the whole list of symbols. Parts of parts keep that from growing
/// with the square of the kernels.
const WAYS: usize = 12;

pub struct Part {
    pub bitcode: Vec<u8>,
    /// Equal for parts that give the same PTX, whatever their symbols and line tables.
    pub digest: u64,
    /// Equal only if the line tables are too.
    pub digest_with_lines: u64,
}

pub fn parts(bitcode: &[u8], requests: Range<usize>) -> Vec<Part> {
    let size = requests.len().div_ceil(WAYS);
    let groups: Vec<_> =
        requests.clone().step_by(size).map(|start| start..requests.end.min(start + size)).collect();
    parallel::map(&groups, Range::len, |group| group_of(bitcode, group.clone()))
        .into_iter()
        .flatten()
        .collect()
}

fn group_of(bitcode: &[u8], requests: Range<usize>) -> Vec<Part> {
    let context = Context::new();
    let (module, whole) = (context.empty_module(), context.skim(bitcode));
    for name in requests.clone().map(request_name).chain(SUPPORT.map(String::from)) {
        module.add_function(&name, whole.function(&name).expect("it was kept").signature());
    }
    module.link(whole);
    if requests.len() > 1 {
        return parts(&module.bitcode(), requests);
    }
    module.function(&request_name(requests.start)).expect("it was linked").rename(REQUEST);
    let roots = SUPPORT.iter().chain(&[REQUEST]).filter_map(|name| module.function(name));
    roots.for_each(|root| root.set_linkage(Linkage::LLVMExternalLinkage));
    let bitcode = module.bitcode();
    let digest_with_lines = BuildHasherDefault::<DefaultHasher>::new().hash_one(&bitcode);
    vec![Part { bitcode, digest: digest(&module), digest_with_lines }]
}

fn digest(module: &Module) -> u64 {
    let mut hasher = DefaultHasher::new();
    if !crate::lower::line_tables::are_wanted() {
        module.remove_debug_info();
    }
    // Constants come in the order in which the whole crate first used them.
    let mut constants: Vec<Value> =
        module.variables().into_iter().filter(|v| v.is_immutable() && !v.is_declaration()).collect();
    constants.sort_by_cached_key(|constant| {
        let contents = constant.operand(0);
        (contents.bytes(), contents.operands().into_iter().map(Value::bytes).collect::<Vec<_>>())
    });
    constants.into_iter().for_each(|constant| module.move_to_end(constant));
    for symbol in module.symbols().into_iter().filter(|symbol| !symbol.is_declaration()) {
        // These names reach the PTX.
        if symbol.is_function() && symbol.has_attribute("noinline") {
            hasher.write(symbol.path().as_bytes());
        }
        if !symbol.is_alias() {
            symbol.clear_placement();
        }
        symbol.set_linkage(Linkage::LLVMInternalLinkage);
        symbol.rename("");
    }
    hasher.write(&module.bitcode());
    hasher.finish()
}
