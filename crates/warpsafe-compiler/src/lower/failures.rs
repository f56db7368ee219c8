//! Needs optimised code that still calls `fail`. Guarantees that each function has at most one copy
//! of the code that reports a failure, and that it traps only where a thread may be waited for.

use crate::llvm::{Builder, Kind, Linkage, Module, Value};
use crate::shared::Plan;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::symbol;

pub fn lower(module: &Module, plan: &Plan) {
    let report = module.function(symbol!(report)).expect("it is external");
    report.set_linkage(Linkage::LLVMInternalLinkage);
    let Some(fail) = module.function(Marker::Fail.symbol()) else { return };
    for function in module.functions() {
        let calls: Vec<Value> = function
            .instructions()
            .into_iter()
            .filter(|v| v.kind() == Kind::Call && v.callee() == fail)
            .collect();
        if calls.is_empty() {
            continue;
        }
        let exit = Builder::in_new_block(function);
        let arguments: Vec<Value> =
            report.parameters().iter().map(|parameter| exit.phi(parameter.ty())).collect();
        exit.call(report, &arguments).share_line_of(calls[0]);
        exit.unreachable();
        for call in calls {
            // A team that fails as a whole can just end, unless a wider one waits for it.
            let ends_quietly = call.operand(0).integer().is_some_and(|team| team <= plan.waits as u64);
            call.set_operand(0, module.integer(32).constant((!ends_quietly).into()));
            let (block, unreachable) = (call.block(), call.block().terminator());
            arguments
                .iter()
                .zip(call.arguments())
                .for_each(|(phi, argument)| phi.add_incoming(argument, block));
            Builder::before(unreachable).jump(exit.block());
            unreachable.erase();
            call.erase();
        }
    }
}
