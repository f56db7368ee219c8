//! Needs a finished module. Guarantees private names that PTX accepts, that a person can read, and
//! that hold none of rustc's hashes.

use crate::llvm::{Module, Value};
use crate::prepare::identifier;

pub fn tidy(module: &Module) {
    let private: Vec<Value> = module.symbols().into_iter().filter(|symbol| symbol.is_local()).collect();
    let stem =
        |symbol: &Value| if symbol.is_function() { identifier(&symbol.path()) } else { "constant_".into() };
    let stems: Vec<String> = private.iter().map(stem).collect();
    private.iter().for_each(|symbol| symbol.rename(""));
    private
        .iter()
        .zip(stems)
        .enumerate()
        .for_each(|(index, (symbol, stem))| symbol.rename(&format!("{stem}{index}")));
}
