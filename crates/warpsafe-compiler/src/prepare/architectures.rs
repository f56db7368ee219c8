//! Needs one kernel's module. Gives the architectures that its attribute names, and removes that request.

use crate::Architectures;
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::{Module, Value};
use warpsafe_abi::symbol;

fn requests(module: &Module) -> impl Iterator<Item = Value> {
    module.functions().into_iter().filter(|function| function.name().starts_with(symbol!(architectures)))
}

/// A kernel that calls another takes on its architectures too.
pub fn own_architectures(module: &Module) -> Result<Option<Architectures>, Diagnostic> {
    let lists =
        Vec::from_iter(requests(module).map(|request| request.name().replace(symbol!(architectures), "")));
    let refuse =
        |why| Diagnostic::new(Code::MissingFeature, format!("in `#[kernel(architecture = ..)]`, {why}"));
    (!lists.is_empty()).then(|| lists.join(",").parse().map_err(refuse)).transpose()
}

pub fn forget(module: &Module) {
    requests(module).flat_map(Value::calls).for_each(Value::erase);
}
