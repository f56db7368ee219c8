//! Needs a module for the host. Guarantees one for the GPU, in which every function is convergent
//! and is to be inlined unless it was marked `#[inline(never)]`.

use crate::link::{REQUEST, SUPPORT};
use crate::llvm::{Kind, Linkage, Machine, Module, Value};

const HOST_ATTRIBUTES: [&str; 8] = [
    "target-cpu",
    "target-features",
    "tune-cpu",
    "probe-stack",
    "frame-pointer",
    "uwtable",
    "nonlazybind",
    "cold",
];

pub fn run(module: &Module, machine: &Machine) {
    machine.adopt(module);
    for alias in module.aliases() {
        alias.replace_uses(alias.operand(0));
    }
    for symbol in module.symbols().into_iter().filter(|symbol| !symbol.is_declaration()) {
        if !symbol.is_alias() {
            symbol.clear_placement();
        }
        if symbol.name() != REQUEST && !SUPPORT.contains(&&*symbol.name()) {
            symbol.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    for function in module.functions() {
        HOST_ATTRIBUTES.iter().for_each(|name| function.remove_attribute(name));
        if !function.is_declaration() {
            function.add_flags(&["convergent", "nounwind"]);
            // A panic's arguments would otherwise stay in memory for its sake.
            if function.has_attribute("noreturn") || !function.has_attribute("noinline") {
                super::always_inline(function);
            }
        }
    }
    for call in module.instructions().into_iter().filter(|value| value.kind() == Kind::Call) {
        // rustc repeats a function's attribute on its calls, where it would outlast our choice.
        call.remove_attribute("noinline");
        if is_hint(call) {
            call.erase();
        }
    }
}

/// `black_box` and `spin_loop`, which may do nothing.
fn is_hint(call: Value) -> bool {
    match call.callee().assembly() {
        Some(template) => template.is_empty() && call.users().is_empty(),
        None => call.operands().len() == 1 && call.callee().name() == "llvm.x86.sse2.pause",
    }
}
