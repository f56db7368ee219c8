//! Needs optimised code. Guarantees that a comparison, product or quotient of `usize`s that provably
//! fit in 32 bits is done in 32 bits. ptxas then drops the high halves that lead up to it.
//!
//! The C API cannot ask LLVM for a value's range. So each such operation becomes a choice between a
//! narrow and a wide form, and the narrow one stays if LLVM can fold the test.

use crate::llvm::{Attribute, Builder, Kind, Module, Position, Value};
use crate::prepare::own_assembly;

const QUESTION: &str = "warpsafe.is_known";
const INTRINSICS: [&str; 3] = ["llvm.umin.i64", "llvm.umax.i64", "llvm.usub.sat.i64"];

const SCALED: &str = "warpsafe.scaled";

pub fn run(module: &Module) {
    scale_opaque_positions(module);
    // The comparisons are what bounds the other values, so they come last.
    where_it_fits(module, |value| match value.kind() {
        Kind::Call => INTRINSICS.contains(&&*value.callee().name()),
        // LLVM does better with a constant factor.
        Kind::Multiply => !value.operand(1).is_constant() || value.has_metadata(SCALED),
        kind => matches!(kind, Kind::Float("uitofp") | Kind::Divide | Kind::Remainder),
    });
    where_it_fits(module, |value| value.kind() == Kind::Compare);
    widen_divisions(module);
}

/// Spells out an offset's product, where LLVM can see no neighbours or steps in the position anyway.
fn scale_opaque_positions(module: &Module) {
    for offset in module.instructions() {
        let Some((base, element, count)) = offset.step() else { continue };
        if matches!(count.kind(), Kind::Call | Kind::Select) && module.stride_of(element) > 1 {
            let builder = Builder::before(offset);
            let bytes = builder.multiply(count, count.ty().constant(module.stride_of(element)));
            bytes.set_metadata(SCALED, module.metadata(&[]));
            offset.replace_uses(builder.offset(module.integer(8), base, bytes));
            offset.erase();
        }
    }
}

fn where_it_fits(module: &Module, is_candidate: fn(&Value) -> bool) {
    let (flag, narrow, wide) = (module.integer(1), module.integer(32), module.integer(64));
    let question = module.add_function(QUESTION, flag.function(&[flag]));
    question.add_attribute(Position::Function, Attribute::NO_MEMORY);
    question.add_flags(&["nounwind", "willreturn"]);

    for operation in
        module.instructions().into_iter().filter(|v| is_candidate(v) && v.operand(0).ty() == wide)
    {
        let builder = Builder::before(operation);
        let bits = if operation.kind() == Kind::Compare && operation.is_signed() { 31 } else { 32 };
        let is_unary = matches!(operation.kind(), Kind::Float(_));
        let operands = [0, usize::from(!is_unary)].map(|index| operation.operand(index));
        let [a_fits, b_fits] = operands.map(|operand| builder.is_below(operand, wide.constant(1 << bits)));
        let fits = builder.call(question, &[builder.select(a_fits, b_fits, flag.zero())]);

        let [a, b] = operands.map(|operand| builder.resize(operand, narrow));
        let narrowed = match operation.kind() {
            // The product still needs 64 bits, but takes one instruction. LLVM finds that one only within a block.
            Kind::Multiply => {
                own_assembly(&builder, wide, "mul.wide.u32 $0, $1, $2;", "=l,r,r", &[a, b], false)
            }
            Kind::Float(_) => builder.to_float(a, operation.ty()),
            Kind::Call => {
                let name = operation.callee().name().replace("i64", "i32");
                builder.resize(
                    builder.call(module.declare(&name, narrow.function(&[narrow, narrow])), &[a, b]),
                    wide,
                )
            }
            _ => builder.resize(builder.repeat(operation, a, b), operation.ty()),
        };
        operation.replace_uses(builder.select(fits, narrowed, builder.copy(operation)));
        operation.erase();
    }

    module.run("function(instsimplify,correlated-propagation,instsimplify)", None);
    for call in module.calls_to(QUESTION) {
        call.replace_uses(flag.constant(call.operand(0).integer().unwrap_or(0)));
        call.erase();
    }
    module.run("function(instsimplify,adce),globaldce", None);
}

/// LLVM also narrows too far: a GPU has no 16-bit registers, and divides them slowly.
fn widen_divisions(module: &Module) {
    let is_tiny = |v: &Value| {
        matches!(v.kind(), Kind::Divide | Kind::Remainder) && v.ty().integer_bits().is_some_and(|n| n < 32)
    };
    for operation in module.instructions().into_iter().filter(is_tiny) {
        let builder = Builder::before(operation);
        let [a, b] = [0, 1].map(|index| builder.resize(operation.operand(index), module.integer(32)));
        operation.replace_uses(builder.resize(builder.repeat(operation, a, b), operation.ty()));
        operation.erase();
    }
}
