//! Needs optimised code. Guarantees that a function that is not inlined knows the space of a plain
//! reference, if all its callers pass the same one.

use crate::llvm::{Builder, Kind, Module, Space, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn infer_spaces(module: &Module) {
    let mut inputs = FxHashMap::<Value, Vec<Value>>::default();
    let helpers: Vec<Value> =
        module.functions().into_iter().filter(|&f| f.is_local() && f.users() == f.calls()).collect();
    for function in &helpers {
        for (index, parameter) in function.parameters().into_iter().enumerate() {
            inputs.insert(parameter, function.calls().iter().map(|call| call.operand(index)).collect());
        }
    }
    let pointers =
        helpers.iter().flat_map(|&function| function.parameters().into_iter().map(move |p| (function, p)));
    let pointers = pointers.filter(|(_, parameter)| parameter.ty().space() == Some(Space::Generic));
    let known: Vec<_> =
        pointers.filter_map(|(function, p)| Some((function, p, space_of(p, &inputs)?))).collect();

    // The back end moves the accesses into the space that this pair of casts names.
    for (function, parameter, space) in known {
        let builder = Builder::before(function.blocks()[0].instructions()[0]);
        let specific = builder.cast_space(parameter, module.pointer(space));
        parameter.replace_uses(builder.cast_space(specific, parameter.ty()));
        specific.set_operand(0, parameter);
    }
}

fn space_of(pointer: Value, inputs: &FxHashMap<Value, Vec<Value>>) -> Option<Space> {
    let (mut spaces, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![pointer]);
    while let Some(value) = pending.pop() {
        match (value.kind(), value.ty().space()?) {
            _ if !seen.insert(value) => {}
            (_, space @ (Space::Global | Space::Shared | Space::Local)) => spaces.push(space),
            _ if value.is_variable() => spaces.push(Space::Global),
            (Kind::Alloca, _) => spaces.push(Space::Local),
            (Kind::Offset | Kind::SpaceCast, _) => pending.push(value.operand(0)),
            (Kind::Phi, _) => pending.extend(value.operands()),
            (Kind::Select, _) => pending.extend(&value.operands()[1..]),
            // On pointers, a constant expression is a cast or an offset.
            _ if value.is_expression() => pending.push(value.operand(0)),
            _ => pending.extend(inputs.get(&value)?),
        }
    }
    spaces.first().copied().filter(|first| spaces.iter().all(|space| space == first))
}
