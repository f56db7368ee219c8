//! Needs optimised code that still calls `fail`. Guarantees that a failure traps only where a thread
//! may be waited for.
//!
//! The report stays a call. Inlined, ptxas sets up its arguments on the path that does not fail.

use crate::llvm::{Builder, Linkage, Module};
use crate::shared::Plan;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::symbol;

pub fn lower(module: &Module, plan: &Plan) {
    let report = module.function(symbol!(report)).expect("it is external");
    report.set_linkage(Linkage::LLVMInternalLinkage);
    for call in module.calls_to(Marker::Fail.symbol()) {
        // A team that fails as a whole can just end, unless a wider one waits for it.
        let ends_quietly = call.operand(0).integer().is_some_and(|team| team <= plan.waits as u64);
        call.set_operand(0, module.integer(32).constant((!ends_quietly).into()));
        Builder::before(call).call(report, &call.arguments());
        call.erase();
    }
}
