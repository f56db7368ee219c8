//! Needs a module that is being linked. Guarantees that it calls neither the standard library's
//! panics nor any other function that has a stand-in, here or in `warpsafe-device`.

use super::library::Library;
use super::stand_ins;
use crate::llvm::{Block, Builder, Kind, Linkage, Module, Space, Type, Value};
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{Level, symbol};

/// The crates that have functions with stand-ins, as symbols spell them. Demangling all is slow.
const REPLACED_CRATES: [&str; 5] = ["3std3f", "4libm", "4half", "half..", "10std_detect"];

/// Starts the name of a function of `cuda_std` that has code only under rust-cuda's back end.
pub const RUST_CUDA: &str = "warpsafe.rust_cuda.";

pub struct Replacement {
    pub function: Value,
    /// `None` for a panic that has no stand-in of its own.
    pub stand_in: Option<String>,
}

pub fn find(module: &Module, library: &Library) -> Vec<Replacement> {
    call_for_instructions(module);
    let replacement = |function: Value| {
        let name = function.name();
        let is_panic = function.has_attribute("noreturn") && library.is_in_sysroot(&name);
        if is_rust_cudas(function, &name) {
            return Some(Replacement { function, stand_in: Some(format!("{RUST_CUDA}{}", function.path())) });
        }
        let may_have_stand_in =
            || function.is_declaration() || REPLACED_CRATES.iter().any(|krate| name.contains(krate));
        if !is_panic && !may_have_stand_in() || name.starts_with("warpsafe.") || function.users().is_empty() {
            return None;
        }
        let stand_in = format!("{}{}", symbol!(replaces), c_name(&function.path()));
        let stand_in =
            Some(stand_in).filter(|name| library.definer(name).is_some() || stand_ins::defines(name));
        (is_panic || stand_in.is_some()).then_some(Replacement { function, stand_in })
    };
    module.functions().into_iter().filter_map(replacement).collect()
}

/// On the host it only panics, which would hide all that follows it from the checks.
fn is_rust_cudas(function: Value, name: &str) -> bool {
    let returns =
        |block: Block| block.successors().is_empty() && block.terminator().kind() != Kind::Unreachable;
    name.contains("cuda_std")
        && !function.is_declaration()
        && !function.has_attribute("noreturn")
        && !function.users().is_empty()
        && !function.blocks().into_iter().any(returns)
        && function.path().split([' ', '<']).any(|part| part.starts_with("cuda_std::"))
}

/// `llvm.exp.f32` is `expf`.
fn c_name(path: &str) -> String {
    match path.split('.').collect::<Vec<_>>()[..] {
        ["llvm", name, "f32", ..] => format!("{name}f"),
        ["llvm", name, "f64", ..] => name.into(),
        _ => method_name(path).unwrap_or_else(|| path.into()),
    }
}

/// `f32::atanh`, which rustc's two manglings spell `std::f32::<impl f32>::atanh` and `<f32>::atanh`.
fn method_name(path: &str) -> Option<String> {
    let rest = path.split_once("::<impl ").map(|(_, rest)| rest).or(path.strip_prefix('<'))?;
    let (ty, method) = rest.split_once(">::").filter(|(ty, _)| !ty.contains(' '))?;
    Some(format!("{ty}::{method}"))
}

/// Makes calls of the instructions that NVPTX lacks or gets wrong. It computes `frem` through a
/// quotient, which is inexact for large ones.
fn call_for_instructions(module: &Module) {
    for value in module.instructions() {
        let Kind::Float(name) = value.kind() else { continue };
        let (operands, result) = (value.operands(), value.ty());
        let is_wide = |ty: Type| ty.integer_bits() == Some(128);
        let function = match (name, result.float_bits(), operands[0].ty().float_bits()) {
            ("frem", Some(bits), _) => c_name(&format!("llvm.fmod.f{bits}")),
            (_, Some(bits), _) if is_wide(operands[0].ty()) => format!("{name}.f{bits}"),
            (_, _, Some(bits)) if is_wide(result) => format!("llvm.{name}.sat.i128.f{bits}"),
            _ => continue,
        };
        let signature = result.function(&operands.iter().map(|operand| operand.ty()).collect::<Vec<_>>());
        value.replace_uses(Builder::before(value).call(module.declare(&function, signature), &operands));
        value.erase();
    }
}

pub fn apply(module: &Module, name: &str, stand_in: Option<&str>) {
    let function = module.function(name).expect("linking removes nothing");
    if let Some(name) = stand_in.filter(|name| name.starts_with(RUST_CUDA)) {
        let opaque = module.add_function(name, function.signature());
        function.calls().into_iter().for_each(Value::use_c_convention);
        return function.replace_uses(opaque);
    }
    if let Some(stand_in) =
        stand_in.filter(|&name| stand_ins::defines(name) && module.function(name).is_none())
    {
        module.add_function(stand_in, function.signature());
        module.link_text(&stand_ins::TEXT);
    }
    let stand_in = stand_in.and_then(|name| module.function(name));
    let new = match stand_in.filter(|stand_in| stand_in.signature() == function.signature()) {
        Some(stand_in) => stand_in,
        None if function.has_attribute("noreturn") => plain_panic(module, function),
        // A C function of the same name but another type is not ours to replace.
        None => return function.rename(&format!("{} (with an unusual signature)", function.path())),
    };
    function.calls().into_iter().for_each(Value::use_c_convention);
    function.replace_uses(new);
}

/// Fails with the name of `function`. The panics of `core` take their location last.
fn plain_panic(module: &Module, function: Value) -> Value {
    let (path, panic) = (function.path(), module.add_function("panic", function.signature()));
    panic.set_linkage(Linkage::LLVMInternalLinkage);
    panic.add_flags(&["noreturn"]);
    let (word, size, pointer) = (module.integer(32), module.integer(64), module.pointer(Space::Generic));
    let location = panic.parameters().pop().filter(|last| last.ty() == pointer && path.starts_with("core::"));
    let message = format!("panicked in `{path}`");

    let mut arguments = vec![word.constant(Level::Thread as u64), module.add_text(&message)];
    arguments.extend([size.constant(message.len() as u64), location.unwrap_or(pointer.zero()), word.zero()]);
    arguments.extend([size.zero(); 4]);
    let signature = module.void().function(&arguments.iter().map(|value| value.ty()).collect::<Vec<_>>());
    let builder = Builder::in_new_block(panic);
    builder.call(module.declare(Marker::Fail.symbol(), signature), &arguments);
    builder.unreachable();
    panic
}
