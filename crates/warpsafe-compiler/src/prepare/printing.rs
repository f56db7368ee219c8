//! Needs a module before inlining. Notes whether printing can run any code but the standard
//! library's. If not, printing a value leaves it as it was. Guarantees that the large functions
//! that format numbers stay as they are.

use crate::llvm::{Attribute, Module, Position};
use warpsafe_abi::symbol;

/// The attribute that says so, on the function that prints.
pub const PLAIN_FORMATS: &str = "warpsafe.plain_formats";

pub fn mark_plain_formats(module: &Module) {
    let Some(print) = module.function(symbol!(print)) else { return };
    let is_custom = |path: String| {
        let path = path.replace("&mut ", "&");
        let ty = path.trim_start_matches(['<', '&']).split_once(" as core::fmt::").map_or("", |(ty, _)| ty);
        let is_standard = ["core::", "warpsafe_device::", "["].iter().any(|start| ty.starts_with(start));
        ty.contains("FromFn")
            || ty.contains("::") && !is_standard
            || path.contains("<impl core::fmt::") && !path.starts_with("core::")
    };
    if !module.functions().into_iter().any(|function| is_custom(function.path())) {
        print.add_attribute(Position::Function, Attribute::Text(PLAIN_FORMATS, ""));
    }
}

/// They are optimised already. Inlined and unrolled, they would take the driver minutes to compile.
pub fn leave_formatting_alone(module: &Module) {
    const LARGE: usize = 40;
    if module.function(symbol!(print)).is_none() {
        return;
    }
    for function in module.functions() {
        let path = function.path();
        let is_formatting = ["core::fmt::", "flt2dec::", "bignum::"].iter().any(|part| path.contains(part));
        if is_formatting
            && path.starts_with("core::")
            && !path.contains("Arguments")
            && function.instructions().len() > LARGE
        {
            function.remove_attribute("alwaysinline");
            function.add_flags(&["noinline", "optnone"]);
        }
    }
}
