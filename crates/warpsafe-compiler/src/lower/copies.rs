//! Needs copies as rustc writes them. Guarantees that a small, 16-aligned copy is vector loads and
//! stores, which LLVM would otherwise leave as narrow ones through local memory.

use crate::llvm::{Builder, Module, Position, Value};

const VECTOR_BYTES: u64 = 16;
const MAX_BYTES: u64 = 128;

pub fn widen(module: &Module) {
    let (vector, index) = (module.integer(32).vector(4), module.integer(64));
    for copy in module.calls_to("llvm.memcpy.p0.p0.i64") {
        let [to, from, bytes, volatile] = copy.arguments()[..] else { continue };
        let is_aligned =
            |parameter| copy.number_attribute(Position::Parameter(parameter), "align") >= Some(VECTOR_BYTES);
        let bytes = bytes.integer().filter(|&bytes| bytes <= MAX_BYTES && bytes.is_multiple_of(VECTOR_BYTES));
        let (Some(bytes), Some(0), true, true) = (bytes, volatile.integer(), is_aligned(0), is_aligned(1))
        else {
            continue;
        };

        let builder = Builder::before(copy);
        let nth = |pointer: Value, n: u64| builder.offset(vector, pointer, index.constant(n));
        let loads: Vec<Value> = (0..bytes / VECTOR_BYTES)
            .map(|n| builder.load(vector, nth(from, n), VECTOR_BYTES as u32))
            .collect();
        loads.into_iter().zip(0..).for_each(|(load, n)| builder.store(load, nth(to, n), VECTOR_BYTES as u32));
        copy.erase();
    }
}
