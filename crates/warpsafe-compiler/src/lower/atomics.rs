//! Needs inlined code. Guarantees that atomics and fences cover the device, or only the block where
//! the source says so, and not the whole system.

use crate::llvm::{Builder, Kind, Module, Space, Value};
use crate::prepare::{marker_behind, own_assembly};
use warpsafe_abi::marker::Marker;
use warpsafe_abi::symbol;

pub fn narrow_scopes(module: &Module) {
    // A report is for the host to read.
    let functions = module.functions().into_iter().filter(|function| function.name() != symbol!(report));
    let additions = [Marker::AddF32, Marker::AddF64].map(|marker| module.function(marker.symbol()));
    let instructions: Vec<Value> = functions.flat_map(Value::instructions).collect();
    let has_fences =
        instructions.iter().any(|v| v.kind() == Kind::Fence && v.function().name() != symbol!(grid_barrier));
    for value in instructions {
        let (pointer, update) = match value.kind() {
            Kind::Fence => {
                value.set_scope("device");
                continue;
            }
            Kind::Atomic => (value.operand(0), value.atomic_update()),
            Kind::Load if value.is_atomic() => (value.operand(0), None),
            Kind::Store if value.is_atomic() => (value.operand(1), None),
            Kind::Call if additions.contains(&Some(value.callee())) => (value.operand(0), Some("add.f")),
            _ => continue,
        };
        let scoped = marker_behind(pointer, Marker::BlockScope);
        let is_global =
            marker_behind(scoped.map_or(pointer, |call| call.operand(0)), Marker::GlobalPointer).is_some();
        let is_blind = !has_fences && value.users().is_empty() && update != Some("exch.b");
        match update {
            Some(operation) if is_global && (scoped.is_some() || is_blind) => {
                write_in_ptx(
                    module,
                    value,
                    operation,
                    if scoped.is_some() { "cta" } else { "gpu" },
                    is_blind,
                );
            }
            _ if value.kind() == Kind::Call => {}
            _ => value.set_scope(if scoped.is_some() { "block" } else { "device" }),
        }
    }
}

/// NVPTX ignores the scope of every update but a compare-and-swap, and waits for a result that nobody
/// reads. An update that `is_blind` has no reader, and no fence that it could acquire through.
fn write_in_ptx(module: &Module, update: Value, operation: &str, scope: &str, is_blind: bool) {
    let (builder, ty) = (Builder::before(update), update.ty());
    let (bits, class) = match (ty.integer_bits(), ty.float_bits()) {
        (Some(32), _) => (32, 'r'),
        (Some(_), _) => (64, 'l'),
        (_, Some(32)) => (32, 'f'),
        _ => (64, 'd'),
    };
    let inputs = [builder.cast_space(update.operand(0), module.pointer(Space::Global)), update.operand(1)];
    let instruction = format!("relaxed.{scope}.global.{operation}{bits}");
    if is_blind {
        own_assembly(
            &builder,
            module.void(),
            &format!("red.{instruction} [$0], $1;"),
            &format!("l,{class}"),
            &inputs,
            true,
        );
    } else {
        let template = format!("atom.{instruction} $0, [$1], $2;");
        update.replace_uses(own_assembly(
            &builder,
            ty,
            &template,
            &format!("={class},l,{class}"),
            &inputs,
            true,
        ));
    }
    update.erase();
}
