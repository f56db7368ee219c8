//! Needs calls to the marker of `wgmma`. Guarantees inline PTX in their place, with an operand for each sum, so that
//! the sums can become registers.

use super::own_assembly;
use crate::llvm::{Builder, Module, Value};
use std::ops::Range;
use warpsafe_abi::Factor;
use warpsafe_abi::marker::Marker;

const A_REGISTERS: usize = 4;
/// What ptxas 13.0 wants beside an instruction's operands.
const SPARE_REGISTERS: usize = 26;

pub fn expand(module: &Module) {
    module.calls_to(Marker::GroupProduct.symbol()).into_iter().for_each(|call| expand_one(module, call));
}

/// The registers without which ptxas refuses `call`, if that is one of the instructions from [`expand`].
pub fn registers_for(call: Value) -> Option<u64> {
    let text = call.callee().assembly()?;
    let cols: usize =
        text.split_once("wgmma.mma_async.sync.aligned.m64n")?.1.split_once('k')?.0.parse().ok()?;
    let has_fragment = call.arguments().len() > cols / 2 + A_REGISTERS;
    Some((cols / 2 + usize::from(has_fragment) * A_REGISTERS + SPARE_REGISTERS) as u64)
}

fn expand_one(module: &Module, call: Value) {
    let [factor, cols, transposes, is_a_shared] =
        [0, 1, 2, 3].map(|index| call.operand(index).integer().expect("it is a constant"));
    let [sums, a, descriptor_a, descriptor_b, adds] = [4, 5, 6, 7, 8].map(|index| call.operand(index));
    let (factor, count) = (Factor::from_code(factor).expect("it is a factor"), cols as usize / 2);
    let (builder, float, word) = (Builder::before(call), module.float(32), module.integer(32));
    let nth = |start: Value, n: usize| builder.offset(word, start, module.integer(64).constant(n as u64));
    let list = |range: Range<usize>| Vec::from_iter(range.map(|n| format!("${n}"))).join(", ");

    // LLVM numbers the outputs first.
    let (mut inputs, mut constraints) = (vec![adds, descriptor_b], "=f,".repeat(count) + "r,l");
    let operand_a = if is_a_shared == 1 {
        inputs.push(descriptor_a);
        constraints += ",l";
        format!("${}", count + 2)
    } else {
        inputs.extend((0..A_REGISTERS).map(|n| builder.load(word, nth(a, n), 4)));
        constraints += &",r".repeat(A_REGISTERS);
        format!("{{{}}}", list(count + 2..count + 2 + A_REGISTERS))
    };
    inputs.extend((0..count).map(|n| builder.load(float, nth(sums, n), 4)));
    constraints.extend((0..count).map(|n| format!(",{n}")));

    let (depth, transposes) = match (factor, is_a_shared) {
        (Factor::Tf32, _) => (8, String::new()),
        (_, 1) => (16, format!(", {}, {}", transposes & 1, transposes >> 1)),
        _ => (16, format!(", {}", transposes >> 1)),
    };
    let (name, results, operand_b) = (factor.name(), list(0..count), count + 1);
    let template = format!(
        "{{ .reg .pred adds; setp.ne.b32 adds, ${count}, 0; wgmma.mma_async.sync.aligned.m64n{cols}k{depth}.f32.{name}.{name} \
        {{{results}}}, {operand_a}, ${operand_b}, adds, 1, 1{transposes}; }}"
    );
    let results =
        own_assembly(&builder, module.structure(&vec![float; count]), &template, &constraints, &inputs, true);
    (0..count).for_each(|n| builder.store(builder.field(results, n), nth(sums, n), 4));
    call.erase();
}
