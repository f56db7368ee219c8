//! Needs optimised code. Guarantees that a cast between a float and an integer is one instruction
//! where PTX has one, and the fast one where it has two.

use crate::llvm::{Bitwise, Builder, Kind, Module, Value};
use crate::prepare::own_assembly;

pub fn run(module: &Module) {
    for value in module.instructions() {
        let replacement = match value.kind() {
            Kind::Call => to_integer(module, value),
            Kind::Float(name @ ("uitofp" | "sitofp")) => to_float(module, value, name == "sitofp"),
            _ => None,
        };
        if let Some(replacement) = replacement {
            value.replace_uses(replacement);
            value.erase();
        }
    }
}

/// `cvt` saturates as `as` does, but LLVM clamps around it. NaN gives 0 only from `f32` to 32 bits or fewer.
fn to_integer(module: &Module, call: Value) -> Option<Value> {
    let sign = call.callee().name().strip_prefix("llvm.fpto")?.split_once("i.sat.")?.0.to_owned();
    let (float, integer) = (call.operand(0), call.ty());
    let (from, to) =
        (float.ty().float_bits()?, integer.integer_bits().filter(|n| [8, 16, 32, 64].contains(n))?);
    let (builder, register) = (Builder::before(call), module.integer(to.max(32)));
    let constraints = format!("={},{}", if to == 64 { 'l' } else { 'r' }, if from == 64 { 'd' } else { 'f' });
    let convert = format!("cvt.rzi.{sign}{to}.f{from} $0");
    let template = match (from.max(to), &*sign) {
        (32, _) => format!("{convert}, $1;"),
        // The maximum of NaN and zero is zero.
        (_, "u") => format!("{{ .reg .f{from} x; max.f{from} x, $1, 0.0; {convert}, x; }}"),
        _ => format!(
            "{{ .reg .pred p; setp.nan.f{from} p, $1, $1; {convert}, $1; @p mov.b{} $0, 0; }}",
            to.max(32)
        ),
    };
    Some(builder.resize(own_assembly(&builder, register, &template, &constraints, &[float], false), integer))
}

/// A conversion from 32 bits runs at the rate of arithmetic, and one from another width at a fraction of it.
/// Both LLVM and ptxas would choose whichever width needs no extension.
fn to_float(module: &Module, cast: Value, is_signed: bool) -> Option<Value> {
    let (builder, word, integer) = (Builder::before(cast), module.integer(32), cast.operand(0));
    let bits = integer.ty().integer_bits().filter(|bits| [8, 16, 32].contains(bits))?;
    cast.ty().float_bits().filter(|&bits| bits == 32)?;
    let convert = format!("cvt.rn.f32.{}32 $0", if is_signed { 's' } else { 'u' });
    if bits == 32 {
        return Some(own_assembly(
            &builder,
            cast.ty(),
            &format!("{convert}, $1;"),
            "=f,r",
            &[integer],
            false,
        ));
    }
    let bytes = u64::from(bits / 8);
    let (source, first) = place_in_word(integer, bytes).unwrap_or_else(|| (builder.resize(integer, word), 0));
    // Each digit names a byte. 4 is one of the zeros, and adding 8 asks for a byte's sign.
    let padding = if is_signed { 8 + first + bytes - 1 } else { 4 };
    let selector = (0..4).map(|n| if n < bytes { first + n } else { padding } << (4 * n)).sum::<u64>();
    let template = format!("{{ .reg .b32 x; prmt.b32 x, $1, 0, {selector:#x}; {convert}, x; }}");
    Some(own_assembly(&builder, cast.ty(), &template, "=f,r", &[source], false))
}

/// The 32-bit word that `integer` was cut from, and the byte at which it starts there.
fn place_in_word(integer: Value, bytes: u64) -> Option<(Value, u64)> {
    let word = (integer.kind() == Kind::Bitwise(Bitwise::Resize)).then(|| integer.operand(0))?;
    let shift =
        (word.kind() == Kind::Bitwise(Bitwise::ShiftRight)).then(|| word.operand(1).integer()).flatten();
    match shift.filter(|shift| shift % 8 == 0 && shift / 8 + bytes <= 4) {
        _ if word.ty().integer_bits() != Some(32) => None,
        Some(shift) => Some((word.operand(0), shift / 8)),
        None => Some((word, 0)),
    }
}
