//! Needs optimised code. Unrolls the loops that the user asked for and those that keep an array out
//! of registers, however large they are, and gives other loops of known length a head start.

use crate::analysis::{Body, Effect, Node, Origins};
use crate::llvm::{Machine, Module, Value};
use warpsafe_abi::marker::Marker;

/// Before any other pass unrolls the loop around each request.
pub fn as_asked(module: &Module) {
    let requests = module.calls_to(Marker::Unroll.symbol());
    for function in
        module.functions().into_iter().filter(|&f| requests.iter().any(|call| call.function() == f))
    {
        let body = Body::new(module, function);
        for (_, request) in body.calls(Marker::Unroll) {
            let count = request.constant(0).map(|count| module.integer(32).constant(count));
            let hint = module.loop_hint("llvm.loop.unroll.count", count);
            let innermost = body.loops().filter(|found| found.members.contains(&request.block)).last();
            innermost
                .into_iter()
                .flat_map(|found| found.latches)
                .for_each(|latch| latch.set_metadata("llvm.loop", hint));
        }
    }
    requests.into_iter().for_each(Value::erase);
}

pub fn around_arrays(module: &Module, machine: &Machine) {
    let mut marked = Vec::new();
    for function in module.functions().into_iter().filter(|function| function.has_variables()) {
        let body = Body::new(module, function);
        let origins = Origins::new(&body);
        let is_indexed = |node: &&Node| match node.effect {
            Effect::Read(place) | Effect::Write(place, _) => {
                origins.cells(place).iter().any(|cell| !cell.is_exact)
            }
            _ => false,
        };
        let mut blocks: Vec<usize> = body.nodes.iter().filter(is_indexed).map(|node| node.block).collect();
        blocks.dedup();
        for found in body.loops().filter(|found| blocks.iter().any(|block| found.members.contains(block))) {
            let hint = module.loop_hint("llvm.loop.unroll.full", None);
            let latches = found.latches.into_iter().filter(|latch| !latch.has_metadata("llvm.loop"));
            latches.for_each(|latch| {
                latch.set_metadata("llvm.loop", hint);
                marked.push(hint);
            });
        }
    }
    if !marked.is_empty() {
        module.run("function(loop(loop-unroll-full),sroa)", Some(machine));
        // A loop whose length is not known stays, and LLVM would warn of the hint.
        module.instructions().into_iter().for_each(|value| value.remove_metadata("llvm.loop", &marked));
    }
}

/// A loop of known length leaves no rounds over, so it is unrolled here and again with all the others.
pub fn of_known_length(module: &Module, machine: &Machine) {
    let hints = || module.instructions().into_iter().filter_map(|value| value.metadata("llvm.loop"));
    module.run(
        "function(infer-address-spaces,loop-unroll<O3;upperbound;no-partial;no-runtime>)",
        Some(machine),
    );
    let asked = Vec::from_iter(hints());
    module.run("function(loop-unroll<O3;partial;no-runtime>)", Some(machine));
    // LLVM marks what it has unrolled, to leave it alone.
    let marks = Vec::from_iter(hints().filter(|hint| !asked.contains(hint)));
    module.instructions().into_iter().for_each(|value| value.remove_metadata("llvm.loop", &marks));
}
