//! Needs a fully inlined kernel. Guarantees that its architecture has all that it uses.

use super::limits::first_line;
use crate::Architecture;
use crate::analysis::Facts;
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::Module;
use crate::prepare::Request;
use warpsafe_abi::Feature;
use warpsafe_abi::marker::Marker;

pub fn check(copy: &Module, request: &Request, facts: &Facts) -> Option<Diagnostic> {
    let is_clustered = request.cluster_blocks > 1;
    if is_clustered && request.is_in_order {
        let error = Diagnostic::new(Code::MissingFeature, "a kernel with clusters cannot be `in_order`")
            .note(
                "a block's number says which cluster it is in, so no GPU can choose it as the block starts",
            );
        return Some(error.at_frames(first_line(request, facts), "in this kernel"));
    }
    let uses = copy.calls_to(Marker::Needs.symbol()).into_iter();
    let uses = uses.filter_map(|call| Some((Feature::from_code(call.operand(0).integer()?)?, Some(call))));
    let uses = is_clustered.then_some((Feature::Cluster, None)).into_iter().chain(uses);
    // The architecture that has the newest has the others too.
    let missing = uses.filter(|(feature, _)| !request.architecture.has(*feature));
    let (feature, call) = missing.max_by_key(|&(feature, _)| feature)?;
    let (name, chosen, oldest) = (feature.name(), request.architecture, Architecture::oldest_with(feature));
    let place = call.map_or_else(|| first_line(request, facts), |call| call.frames());
    Some(
        Diagnostic::new(Code::MissingFeature, format!("this kernel uses {name}, which `{chosen}` lacks"))
            .at_frames(place, format!("this needs `{oldest}`"))
            .help(format!(
                "compile this kernel for that alone, with `#[kernel(architecture = \"{oldest}\")]`"
            ))
            .help(format!("or all of them, with `Build::new().architecture(\"{oldest}\")` in build.rs")),
    )
}
