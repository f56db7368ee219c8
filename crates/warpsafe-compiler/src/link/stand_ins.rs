//! The stand-ins that are written in LLVM's own language.

use std::sync::LazyLock;
use warpsafe_abi::symbol;

/// The function, LLVM's instruction and LLVM's type.
const HALF_ARITHMETIC: [(&str, &str, &str); 6] = [
    ("half::binary16::arch::add_f16", "fadd", "half"),
    ("half::binary16::arch::subtract_f16", "fsub", "half"),
    ("half::binary16::arch::multiply_f16", "fmul", "half"),
    ("<half::bfloat::bf16 as core::ops::arith::Add>::add", "fadd", "bfloat"),
    ("<half::bfloat::bf16 as core::ops::arith::Sub>::sub", "fsub", "bfloat"),
    ("<half::bfloat::bf16 as core::ops::arith::Mul>::mul", "fmul", "bfloat"),
];

pub static TEXT: LazyLock<String> = LazyLock::new(|| {
    let define = |(path, instruction, ty): &(&str, &str, &str)| {
        format!(
            "define linkonce_odr i16 @\"{}{path}\"(i16 %a, i16 %b) {{
               %x = bitcast i16 %a to {ty}
               %y = bitcast i16 %b to {ty}
               %z = {instruction} {ty} %x, %y
               %c = bitcast {ty} %z to i16
               ret i16 %c
             }}\n",
            symbol!(replaces)
        )
    };
    HALF_ARITHMETIC.iter().map(define).chain([include_str!("stand_ins.ll").into()]).collect()
});

pub fn defines(name: &str) -> bool {
    TEXT.contains(&format!("@\"{name}\"("))
}
