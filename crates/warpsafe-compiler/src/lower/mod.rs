//! Needs a prepared kernel that passed the checks, and its plan. Guarantees an optimised module
//! with no markers, ready for the back end.

mod aliasing;
mod arguments;
mod atomics;
mod checks;
mod conversions;
mod failures;
mod fast_math;
mod guards;
mod inclusive;
pub mod line_tables;
mod names;
mod narrow;
mod occupancy;
mod options;
mod overflows;
mod primitives;
mod registers;
mod strides;
mod unroll;
pub mod wrapping;

pub use failures::Checks;

use crate::check::host_code;
use crate::diagnostic::Diagnostic;
use crate::llvm::{Machine, Module, Value};
use crate::prepare::{Request, roots};
use crate::shared::Plan;

const OPTIMISE: &str = "function(infer-address-spaces),thinlto-pre-link<O3>";

/// Returns the checks that are left. Line tables slow it down, so it drops them unless it must `keep_lines`.
pub fn run(
    module: &Module,
    machine: &Machine,
    request: &Request,
    plan: &Plan,
    keep_lines: bool,
) -> Result<Checks, Vec<Diagnostic>> {
    if keep_lines {
        line_tables::point_at_users_lines(module, request);
    } else {
        module.remove_debug_info();
    }
    if request.fast_math {
        roots::reveal(module, |_| true);
        fast_math::allow(module);
    }
    options::dissolve(module);
    unroll::as_asked(module);
    let entry = || module.function(&request.entry).expect("it is external");
    aliasing::describe(module, entry());
    atomics::narrow_scopes(module);
    primitives::define(module, request, plan);
    module.run("always-inline,function(early-cse,simplifycfg,jump-threading)", None);
    module.run("function(loop(loop-rotate),simplifycfg,instcombine<no-verify-fixpoint>)", None);
    inclusive::step_evenly(module);
    module.run(OPTIMISE, Some(machine));
    inclusive::step_evenly(module);
    roots::reveal(module, Value::is_constant);
    unroll::around_arrays(module, machine);
    checks::hoist(module);
    overflows::merge(module);
    unroll::of_known_length(module, machine);
    // The second round works on accesses whose spaces are known, and on the loops that the first unrolled.
    module.run("default<O3>", Some(machine));
    let checks = failures::lower(module, plan);
    module.run(
        "ipsccp,deadargelim,globaldce,function(instsimplify,simplifycfg,infer-address-spaces)",
        Some(machine),
    );
    guards::extend(module);
    narrow::run(module);
    conversions::run(module);
    strides::run(module, entry());
    registers::divide(module, request, entry());
    failures::spare_registers(module, entry());
    occupancy::relax(module, entry());
    roots::reveal(module, |_| true);
    arguments::infer_spaces(module);

    // Host code that was dead in the inlined copy can live on in a function that is not inlined.
    let errors = host_code::check(module, request);
    names::tidy(module);
    module.verify();
    if errors.is_empty() { Ok(checks) } else { Err(errors) }
}

pub fn emit(module: &Module, machine: &Machine) -> String {
    let ptx = wrapping::enforce(&machine.emit(module));
    if line_tables::are_wanted() { line_tables::without_dwarf(&ptx) } else { ptx }
}
