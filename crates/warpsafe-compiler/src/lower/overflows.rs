//! Needs code that still calls `fail`. Guarantees that the copies of one overflow check fail in one block.
//!
//! Unrolling makes hundreds of copies, which would be most of a debug build's PTX. Other checks keep
//! their own blocks, so a kernel without overflow checks stays as it is.

use crate::llvm::{Module, Value};
use rustc_hash::FxHashMap;
use warpsafe_abi::marker::Marker;

pub fn merge(module: &Module) {
    let mut blocks = FxHashMap::default();
    for call in module.calls_to(Marker::Fail.symbol()).into_iter().filter(|&call| is_overflow(call)) {
        let block = call.block();
        if block.instructions().len() == 2 && !block.predecessors().is_empty() {
            let first = *blocks.entry((call.function(), call.arguments())).or_insert(block);
            if first != block {
                block.replace_with(first);
            }
        }
    }
}

fn is_overflow(call: Value) -> bool {
    let message = Some(call.operand(1)).filter(|message| message.is_variable());
    message.and_then(|it| it.initializer()?.bytes()).is_some_and(|text| text.ends_with(b" with overflow"))
        && call.arguments().into_iter().all(Value::is_constant)
}
