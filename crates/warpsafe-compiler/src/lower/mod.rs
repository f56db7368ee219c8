//! Needs a prepared kernel that passed the checks, and its plan. Guarantees an optimised module
//! with no markers, ready for the back end.

mod aliasing;
mod arguments;
mod atomics;
mod failures;
mod fast_math;
pub mod line_tables;
mod names;
mod narrow;
mod options;
mod primitives;
mod unroll;

use crate::check::host_code;
use crate::diagnostic::Diagnostic;
use crate::llvm::{Machine, Module};
use crate::prepare::Request;
use crate::shared::Plan;

const OPTIMISE: &str = "function(infer-address-spaces),default<O3>";

/// The second round works on accesses whose spaces are known, and on the loops that the first unrolled.
const OPTIMISE_AGAIN: &str =
    "function(infer-address-spaces,loop-unroll<O3;upperbound;no-partial;no-runtime>),default<O3>";

pub fn run(
    module: &Module,
    machine: &Machine,
    request: &Request,
    plan: &Plan,
) -> Result<(), Vec<Diagnostic>> {
    if line_tables::are_wanted() {
        line_tables::point_at_users_lines(module, request);
    } else {
        module.remove_debug_info();
    }
    if request.fast_math {
        fast_math::allow(module);
    }
    options::dissolve(module);
    unroll::as_asked(module);
    aliasing::describe(module, module.function(&request.entry).expect("it is external"));
    atomics::narrow_scopes(module);
    primitives::define(module, request, plan);
    module.run("always-inline,function(early-cse,simplifycfg,jump-threading)", None);
    module.run(OPTIMISE, Some(machine));
    unroll::around_arrays(module, machine);
    module.run(OPTIMISE_AGAIN, Some(machine));
    failures::lower(module, plan);
    module.run(
        "ipsccp,deadargelim,globaldce,function(instsimplify,simplifycfg,infer-address-spaces)",
        Some(machine),
    );
    narrow::run(module);
    arguments::infer_spaces(module);

    // Host code that was dead in the inlined copy can live on in a function that is not inlined.
    let errors = host_code::check(module, request);
    names::tidy(module);
    module.verify();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

pub fn emit(module: &Module, machine: &Machine) -> String {
    let ptx = machine.emit(module);
    if line_tables::are_wanted() { line_tables::without_dwarf(&ptx) } else { ptx }
}
