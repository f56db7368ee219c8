//! Needs one kernel's module, as compiled for the host. Guarantees a GPU module with an entry
//! point, inlined except where the user said not to, in which the markers are still calls.

mod architectures;
mod entry;
pub mod group_products;
mod inline_ptx;
mod locals;
mod markers;
mod printing;
mod retarget;
pub mod roots;
mod spaces;

pub use architectures::own_architectures;
pub use entry::{REGISTER_UNIT, Request, identifier};
pub use inline_ptx::{OWN_ASSEMBLY, own_assembly};
pub use printing::PLAIN_FORMATS;
pub use spaces::marker_behind;

use crate::Architecture;
use crate::link::SUPPORT;
use crate::llvm::{Linkage, Machine, Module, Value};
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{foreign, symbol};

/// Once there are phis, LLVM would turn a loop with two ways round into two loops, between which a warp drifts apart.
const ONE_WAY_ROUND: &str = "function(loop-simplify)";

/// Bottom-up, so that each function is tidied once, before it is copied.
const INLINE: &str = "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg)),globaldce";

/// None of these passes copies or merges a collective.
const TIDY: &str = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,\
    sroa,early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg),globaldce";

/// A loop over an array of `dyn` calls known functions once it is unrolled.
const UNROLL: &str = "function(jump-threading,loop(loop-rotate,indvars,loop-unroll-full),sroa,gvn)";

/// The markers that stand for shared memory or a block's barrier. Each call is a site.
pub const SITED: [Marker; 3] = [Marker::Allocate, Marker::Dynamic, Marker::Open];

/// The attribute that becomes `.minnctapersm`.
pub const MIN_BLOCKS: &str = "nvvm.minctasm";

pub fn run(
    module: &Module,
    machine: &Machine,
    architecture: Architecture,
    foreign: Option<&foreign::Module>,
) -> Request {
    retarget::run(module, machine);
    printing::mark_plain_formats(module);
    printing::leave_formatting_alone(module);
    architectures::forget(module);
    inline_ptx::define(module);
    group_products::expand(module);
    roots::hide(module);
    markers::describe(module);
    module.run(ONE_WAY_ROUND, None);
    module.run(INLINE, None);

    let request = entry::create(module, architecture, foreign);
    markers::specialise(module, &request);
    // A box is placed, and a barrier judged, for each chain of calls that leads to it.
    let inline_sites = || {
        inline_while(module, || {
            let holders =
                SITED.iter().flat_map(|marker| module.calls_to(marker.symbol())).map(Value::function);
            holders.filter(|holder| holder.name() != request.entry).for_each(always_inline);
        });
        if locals::separate_counters(module) {
            module.run(TIDY, None);
        }
    };
    inline_sites();
    let is_behind_pointer =
        |call: &Value| call.function().name() != request.entry && call.function().calls().is_empty();
    // Another back end might leave rolled a loop whose rounds need boxes of their own.
    if !request.is_foreign && module.calls_to(Marker::Agree.symbol()).iter().any(is_behind_pointer) {
        module.run(UNROLL, None);
        inline_sites();
    }
    let sites = SITED.iter().flat_map(|marker| module.calls_to(marker.symbol()));
    sites.zip(0..).for_each(|(call, number)| call.set_operand(0, module.integer(32).constant(number)));
    request
}

/// A throwaway copy with everything inlined that can be, and nothing that the kernel does not reach.
pub fn inlined_copy<'a>(module: &Module<'a>, request: &Request) -> Module<'a> {
    let copy = module.clone();
    let support = SUPPORT.iter().filter_map(|name| copy.function(name));
    support.for_each(|function| function.set_linkage(Linkage::LLVMInternalLinkage));
    copy.run("globaldce", None);
    let helpers = || {
        copy.functions().into_iter().filter(|f| {
            !f.is_declaration()
                && f.name() != request.entry
                && f.name() != symbol!(print)
                && !f.has_attribute("optnone")
        })
    };
    if helpers().next().is_some() {
        inline_while(&copy, || helpers().for_each(always_inline));
        if locals::separate_counters(&copy) {
            copy.run(TIDY, None);
        }
    }
    copy
}

/// Tidies harder, which can show that a branch is uniform but blurs source lines.
pub fn simplify_further(copy: &Module) {
    copy.run(&format!("function(jump-threading,correlated-propagation,gvn,loop(indvars)),{TIDY}"), None);
}

pub fn always_inline(function: Value) {
    function.remove_attribute("noinline");
    function.add_flags(&["alwaysinline"]);
}

/// Tidying turns calls through `dyn` and function pointers into direct ones, for the next round.
fn inline_while(module: &Module, choose: impl Fn()) {
    const MAX_ROUNDS: usize = 16;
    choose();
    for _ in 0..MAX_ROUNDS {
        module.run("always-inline,globaldce,function(sroa)", None);
        spaces::pin(module);
        module.run(TIDY, None);
        choose();
        let is_recursive = |function: Value| function.calls().iter().any(|call| call.function() == function);
        let is_pending =
            |f: Value| f.has_attribute("alwaysinline") && !f.calls().is_empty() && !is_recursive(f);
        if !module.functions().into_iter().any(is_pending) {
            return;
        }
    }
}
