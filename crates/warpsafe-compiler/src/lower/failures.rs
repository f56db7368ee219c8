//! Needs optimised code that still calls `fail`. Guarantees that a failure traps only where a thread
//! may be waited for.
//!
//! The report stays a call. Inlined, ptxas sets up its arguments on the path that does not fail.

use crate::link::read_location;
use crate::llvm::{Builder, Linkage, Module, Value};
use crate::prepare::MIN_BLOCKS;
use crate::shared::Plan;
use std::collections::BTreeSet;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::symbol;

/// The file, line and column of each check that can fail, where they are known.
pub type Checks = BTreeSet<Option<(String, u32, u32)>>;

pub fn lower(module: &Module, plan: &Plan) -> Checks {
    let report = module.function(symbol!(report)).expect("it is external");
    report.set_linkage(Linkage::LLVMInternalLinkage);
    let calls = module.calls_to(Marker::Fail.symbol());
    let checks = calls.iter().map(|call| read_location(call.operand(3))).collect();
    for call in calls {
        // A team that fails as a whole can just end, unless a wider one waits for it.
        let ends_quietly =
            call.operand(0).integer().is_some_and(|team| team <= plan.waits as u64) && !plan.lends_memory;
        call.set_operand(0, module.integer(32).constant((!ends_quietly).into()));
        Builder::before(call).call(report, &call.arguments());
        call.erase();
    }
    checks
}

/// ptxas drops the `exit` after a `.noreturn` call, then keeps registers alive for the code that follows it. Under
/// a limit on registers, they spill.
pub fn spare_registers(module: &Module, entry: Value) {
    if let Some(report) = module.function(symbol!(report)).filter(|_| entry.has_attribute(MIN_BLOCKS)) {
        report.remove_attribute("noreturn");
        report.calls().into_iter().for_each(|call| call.remove_attribute("noreturn"));
    }
}
