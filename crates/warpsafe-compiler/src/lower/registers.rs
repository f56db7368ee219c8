//! Needs optimised code with the markers of a block's roles. Guarantees that the warpgroup which only starts copies leaves its registers to
//! the others, where that is possible.

use crate::llvm::{Attribute, Builder, Module, Position, Value};
use crate::prepare::{MIN_BLOCKS, REGISTER_UNIT as UNIT, Request, always_inline, own_assembly};
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{Feature, GROUP_THREADS, symbol};

/// What the producer keeps: more if the consumers lose nothing by it.
const KEPT: [u64; 2] = [32, 40];
const MOST: u64 = 240;

pub fn divide(module: &Module, request: &Request, entry: Value) {
    let calls = module.calls_to(Marker::MoveRegisters.symbol());
    let groups = request.block_threads / GROUP_THREADS as u64;
    let start = request.registers();
    // ptxas cannot compile one function for callers with different counts.
    let report = module.function(symbol!(report));
    let is_helper =
        |function: Value| !function.is_declaration() && function != entry && Some(function) != report;
    let has_calls = module.functions().into_iter().any(is_helper) || !module.calls_to("vprintf").is_empty();
    let pays = (KEPT[1] + UNIT..MOST).contains(&start) && groups > 1;
    let is_possible = request.architecture.has(Feature::GroupProduct) && !has_calls;
    let moves = pays && is_possible && !calls.is_empty();
    for call in calls {
        if moves {
            let share = |kept: u64| ((start * groups - kept) / (groups - 1) / UNIT * UNIT).min(MOST);
            let kept = KEPT[usize::from(share(KEPT[0]) == share(KEPT[1]) || groups <= 3)];
            let instruction = match [0, 1].map(|index| call.operand(index).integer() == Some(1)) {
                [true, false] => format!("dec.sync.aligned.u32 {kept}"),
                [true, true] => format!("inc.sync.aligned.u32 {start}"),
                [false, false] => format!("inc.sync.aligned.u32 {}", share(kept)),
                [false, true] => format!("dec.sync.aligned.u32 {start}"),
            };
            own_assembly(
                &Builder::before(call),
                module.void(),
                &format!("setmaxnreg.{instruction};"),
                "",
                &[],
                true,
            );
        }
        call.erase();
    }
    if moves {
        // This has ptxas give each thread exactly `start` to begin with.
        entry.add_attribute(Position::Function, Attribute::Text(MIN_BLOCKS, &request.min_blocks.to_string()));
        report.into_iter().for_each(always_inline);
        module.run("always-inline,globaldce", None);
        // With a `trap` in reach, ptxas 13.0 keeps the consumers within `start`. A fault ends the launch as well.
        for trap in module.calls_to("llvm.trap") {
            let fault = "{ .reg .b64 null; mov.b64 null, 0; st.volatile.global.b32 [null], 0; }";
            own_assembly(&Builder::before(trap), module.void(), fault, "", &[], true);
            trap.erase();
        }
    }
}
