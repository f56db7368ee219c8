//! Needs liveness. Guarantees that no box is in use when the call that made it runs again, since
//! both would have one address.

use crate::analysis::Facts;
use crate::diagnostic::{Code, Diagnostic};

pub fn check(facts: &Facts) -> impl Iterator<Item = Diagnostic> {
    let repeated =
        facts.liveness.0.iter().filter(|&(&site, _)| facts.flow.in_loop[facts.body.nodes[site].block]);
    repeated.filter_map(|(&site, live)| {
        let (allocation, user) = (facts.body.nodes[site].value, facts.body.nodes[*live.get(&site)?].value);
        Some(
            Diagnostic::new(
                Code::BoxStillLive,
                "this allocation runs again while its last box is still in use",
            )
            .at(allocation, "every box made here has the same address")
            .at(user, "the earlier box is still needed here")
            .help("allocate each box that you need at one time before the loop, and `swap` them inside it"),
        )
    })
}
