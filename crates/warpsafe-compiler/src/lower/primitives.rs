//! Needs the plan. Guarantees that every marker but `fail` and the square roots is defined or gone.

use crate::llvm::{Builder, Kind, Linkage, Module, Value};
use crate::prepare::Request;
use crate::shared::Plan;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{Approximation, Level, symbol};

const OWN_STATE: &str = "[i64 ptrtoint (ptr addrspace(1) @warpsafe_state to i64), i64 0, i64 0]";

pub fn define(module: &Module, request: &Request, plan: &Plan) {
    let calls = |marker: Marker| module.calls_to(marker.symbol());
    let site = |call: Value| call.operand(0).integer().expect("sites are numbered");
    [Marker::Agree, Marker::Raw, Marker::Needs].into_iter().flat_map(calls).for_each(Value::erase);
    calls(Marker::Open)
        .into_iter()
        .filter(|&call| plan.needless.contains(&site(call)))
        .for_each(Value::erase);
    for call in calls(Marker::Allocate) {
        if plan.needless.contains(&site(call)) {
            call.set_operand(1, module.integer(32).constant(Level::Thread as u64));
        }
        // A site that the plan lacks is never reached.
        let (offset, warp_stride) = plan.slots.get(&site(call)).copied().unwrap_or_default();
        call.set_operand(2, module.integer(64).constant(offset));
        call.set_operand(3, module.integer(64).constant(warp_stride));
    }
    let grid_barrier = module.function(symbol!(grid_barrier)).expect("it is external");
    for call in calls(Marker::Barrier)
        .into_iter()
        .filter(|call| call.operand(0).integer() == Some(Level::Grid as u64))
    {
        Builder::before(call).call(grid_barrier, &[]);
        call.erase();
    }
    grid_barrier.set_linkage(Linkage::LLVMInternalLinkage);
    let entry = module.function(&request.entry).expect("it is external");
    if request.is_in_order {
        // Before anything can fail, so that every block counts. Other functions read the number from shared memory.
        work_out_first(module, entry, Marker::Ticket, Marker::Block);
    }
    if !calls(Marker::Group).is_empty() {
        work_out_first(module, entry, Marker::UniformGroup, Marker::Group);
    }

    module.link_text(
        &include_str!("primitives.ll")
            .replace("$THREADS$", &request.block_threads.to_string())
            .replace("$CLUSTER_BLOCKS$", &request.cluster_blocks.to_string())
            .replace("$STATIC_BYTES$", &plan.bytes.to_string())
            .replace("$OPEN_STACK$", &plan.open_stack.to_string())
            .replace("$IN_ORDER$", &request.is_in_order.to_string())
            .replace("$CONTROL$", if request.export.is_some() { OWN_STATE } else { "zeroinitializer" })
            .replace("$TICKET$", &plan.ticket.to_string())
            .replace("$APPROXIMATIONS$", &approximations())
            .replace("$ALIGN$", &plan.align.to_string()),
    );
    for function in Marker::ALL.iter().filter_map(|marker| module.function(marker.symbol())) {
        if !function.is_declaration() {
            function.set_linkage(Linkage::LLVMInternalLinkage);
            function.add_flags(&["alwaysinline", "convergent", "nounwind"]);
        }
    }
}

/// Has all threads start by calling `once`, whose result stands for `position` from then on.
fn work_out_first(module: &Module, entry: Value, once: Marker, position: Marker) {
    let function = module.declare(once.symbol(), module.integer(32).function(&[]));
    let first = entry.instructions().into_iter().find(|value| value.kind() != Kind::Alloca);
    let result = Builder::before(first.expect("it has a terminator")).call(function, &[]);
    for call in module.calls_to(position.symbol()).into_iter().filter(|call| call.function() == entry) {
        call.replace_uses(result);
        call.erase();
    }
}

/// A test and an instruction for each, and the label after the last.
fn approximations() -> String {
    macro_rules! list {
        ($($Variant:ident $instruction:literal)*) => { [$((Approximation::$Variant as u32, $instruction)),*] };
    }
    let case = |(n, instruction): (u32, &str)| {
        format!(
            "%is{n} = icmp eq i32 %function, {n}\nbr i1 %is{n}, label %do{n}, label %case{0}\ndo{n}:\n\
            %y{n} = call float asm \"{instruction} $0, $1;\", \"=f,f\"(float %x) #0\nret float %y{n}\ncase{0}:\n",
            n + 1
        )
    };
    String::from("case0:\n") + &warpsafe_abi::approximations!(list).map(case).concat()
}
