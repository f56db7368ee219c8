//! Needs the declarations that `ptx!` makes. Guarantees that each is defined as its inline PTX.

use crate::llvm::{Attribute, Builder, Linkage, Module, Position, Type, Value};
use warpsafe_abi::symbol;

/// The attribute that tells our inline assembly from the host's.
pub const OWN_ASSEMBLY: &str = "warpsafe.ptx";

pub fn define(module: &Module) {
    for function in module.functions() {
        let name = function.name();
        let Some(parts) = name.strip_prefix(symbol!(ptx)) else { continue };
        let [effects, constraints, template] = parts.splitn(3, ';').collect::<Vec<_>>()[..] else { continue };
        let volatile = effects != "pure";
        let outputs: Vec<Type> = constraints.split(',').filter_map(|rule| register(module, rule)).collect();
        let parameters = function.parameters();
        let (places, inputs) = parameters.split_at(outputs.len());

        let result = match outputs[..] {
            [] => module.void(),
            [only] => only,
            _ => module.structure(&outputs),
        };
        let builder = Builder::in_new_block(function);
        let call = own_assembly(&builder, result, template, constraints, inputs, volatile);
        for (index, &place) in places.iter().enumerate() {
            builder.store(if places.len() == 1 { call } else { builder.field(call, index) }, place, 1);
        }
        builder.return_nothing();
        function.set_linkage(Linkage::LLVMInternalLinkage);
        function.add_flags(&["alwaysinline", "convergent"]);
    }
}

/// Inserts inline PTX. Unless it is `volatile`, LLVM may move, merge or drop it.
pub fn own_assembly(
    builder: &Builder,
    result: Type,
    template: &str,
    constraints: &str,
    inputs: &[Value],
    volatile: bool,
) -> Value {
    let signature = result.function(&inputs.iter().map(|input| input.ty()).collect::<Vec<_>>());
    let constraints = format!("{constraints},{}", if volatile { "~{memory}" } else { "" });
    let call = builder.call_as(
        signature,
        signature.assembly(template, constraints.trim_matches(','), volatile),
        inputs,
    );
    call.add_attribute(Position::Function, Attribute::Text(OWN_ASSEMBLY, ""));
    call.add_flags(&["nounwind", if volatile { "convergent" } else { "willreturn" }]);
    if !volatile {
        call.add_attribute(Position::Function, Attribute::NO_MEMORY);
    }
    call
}

/// The type of an output constraint.
fn register(module: &Module, rule: &str) -> Option<Type> {
    Some(match rule.strip_prefix('=')? {
        "h" => module.integer(16),
        "r" => module.integer(32),
        "l" => module.integer(64),
        "f" => module.float(32),
        _ => module.float(64),
    })
}
