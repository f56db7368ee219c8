//! Needs a fully inlined kernel. Guarantees that all threads of a team reach each of its
//! collectives together, with the same operands.

use crate::analysis::{Cause, Effect, Facts, Node, Uniformity};
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::{Frame, Kind, Module, Value};
use crate::prepare::{self, Request};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{Level, Operation};

/// The operands of an agreement that describe the memory. Sizes follow.
const MEMORY: Range<usize> = 2..6;

pub fn check(copy: &Module, request: &Request, facts: &Facts) -> Vec<Diagnostic> {
    let mut errors = find(request, facts);
    if !errors.is_empty() {
        // Both forms of the kernel mean the same, so a proof for either will do.
        let simpler = copy.clone();
        prepare::simplify_further(&simpler);
        let remaining = find(request, &Facts::new(&simpler, request));
        if remaining.is_empty() || errors.keys().any(|place| remaining.contains_key(place)) {
            errors.retain(|place, _| remaining.contains_key(place));
        }
    }
    // One branch often spoils every collective after it. The first tells the whole story.
    let mut errors: Vec<Found> = errors.into_values().collect();
    errors.sort_by_key(|found| (found.culprit, found.node));
    errors.dedup_by_key(|found| found.culprit);
    // Memory that threads disagree on stays so in every piece of it.
    errors.sort_by_key(|found| found.node);
    let mut sources = BTreeSet::new();
    errors.retain(|found| sources.insert(found.source) || !found.is_memory);
    errors.into_iter().map(|found| found.error).collect()
}

struct Found {
    node: usize,
    /// The branch or the operand at fault.
    culprit: usize,
    /// Where the threads first came to differ.
    source: usize,
    is_memory: bool,
    error: Diagnostic,
}

/// At most one error for each place in the user's source.
fn find(request: &Request, facts: &Facts) -> BTreeMap<Vec<Frame>, Found> {
    let (uniformity, mut errors) = (Uniformity::new(facts), BTreeMap::new());
    let explainer = Explainer { request, facts, uniformity: &uniformity };
    for (index, node) in facts.body.calls(Marker::Agree) {
        let team = node.team(0);
        let operation = node.constant(1).and_then(Operation::from_code).unwrap_or(Operation::Barrier);
        let too_narrow = |cause: Cause| cause.from.filter(|_| cause.level > team);
        let uneven = node
            .operands
            .iter()
            .enumerate()
            .find_map(|(i, &value)| Some((i, too_narrow(uniformity.of(value))?)));
        let (culprit, is_memory, error) = match (too_narrow(uniformity.control[node.block]), uneven) {
            (Some(branch), _) => (branch, false, explainer.divergent(node, team, operation, branch)),
            (None, Some((position, value))) => {
                let is_memory = MEMORY.contains(&position);
                (value, is_memory, explainer.uneven(node, team, operation, is_memory, value))
            }
            (None, None) => continue,
        };
        let found = Found { node: index, culprit, source: explainer.source(culprit), is_memory, error };
        errors.entry(explainer.frames(node.value)).or_insert(found);
    }
    errors
}

struct Explainer<'a> {
    request: &'a Request,
    facts: &'a Facts,
    uniformity: &'a Uniformity<'a>,
}

impl Explainer<'_> {
    fn frames(&self, value: Value) -> Vec<Frame> {
        value.frames().into_iter().filter(|frame| self.request.is_users(frame)).collect()
    }

    fn divergent(&self, node: &Node, team: Level, operation: Operation, branch: usize) -> Diagnostic {
        let (what, whole) = (noun(operation), team.name());
        let error =
            Diagnostic::new(Code::Divergent, format!("not every thread of the {whole} reaches this {what}"))
                .at(node.value, format!("the whole {whole} must get here together"));
        let error = self.part(error, branch, "go its own way");
        let error = self.trace(error, branch).help(match operation {
            _ if self.leaves_loop(branch) => {
                format!("let the whole {whole} make the same number of rounds, and guard the work inside each")
            }
            Operation::OpenToRead | Operation::OpenToWrite | Operation::Barrier | Operation::Allocate => {
                format!("move the {what} out of the branch, and guard only the accesses: `get_or` for loads, `fill` for stores")
            }
            Operation::Shuffle | Operation::Vote => {
                format!("let every lane take part in the {what}, and guard only the use of its result")
            }
            Operation::Copy => {
                format!("let the whole {whole} take part: for TMA, it chooses the one thread that starts the copy")
            }
            Operation::Stage | Operation::Fragment | Operation::Multiply | Operation::Share | Operation::Send => {
                format!("let the whole {whole} take part, and guard only the use of the result")
            }
            _ => "divide the memory before the branch, and guard only the use of each piece".into(),
        });
        with_way_out(error, team, "condition")
    }

    fn uneven(
        &self,
        node: &Node,
        team: Level,
        operation: Operation,
        is_memory: bool,
        value: usize,
    ) -> Diagnostic {
        let (what, whole) = (noun(operation), team.name());
        let (differ, help) = match is_memory {
            true => ("memory", format!("choose the memory by a condition that the whole {whole} shares")),
            false => (
                "sizes",
                format!(
                    "use one size for the whole {whole}; each piece can then leave part of itself unused"
                ),
            ),
        };
        let title = format!("the threads of the {whole} can reach this {what} with different {differ}");
        let mut error = Diagnostic::new(Code::UnevenOperand, title)
            .at(node.value, format!("the whole {whole} must agree on the {differ}"));
        let is_choice =
            |&node: &usize| matches!(self.facts.body.nodes[node].kind, Kind::Terminator | Kind::Select);
        if let Some(choice) = self.uniformity.blame(value).into_iter().find(is_choice) {
            error = self.part(error, choice, "choose differently");
        }
        with_way_out(self.trace(error, value).help(help), team, "value")
    }

    /// Adds the branch at which the threads part.
    fn part(&self, error: Diagnostic, branch: usize, verb: &str) -> Diagnostic {
        let (unit, place) = (self.uniformity.values[branch].level.name(), self.place_of(branch));
        let is_users = place.first().is_none_or(|frame| self.request.is_users(frame));
        let what = match (self.leaves_loop(branch), is_users) {
            (true, _) => "leave this loop at a different time".into(),
            (false, true) => format!("{verb} here"),
            (false, false) => format!("{verb} inside this"),
        };
        error.at_frames(place, format!("each {unit} can {what}"))
    }

    fn source(&self, start: usize) -> usize {
        *self.uniformity.blame(start).last().expect("it holds the start")
    }

    fn leaves_loop(&self, branch: usize) -> bool {
        let block = self.facts.body.nodes[branch].block;
        self.uniformity.control[block].from == Some(branch)
    }

    /// LLVM can lose the line of a branch that it merges, but seldom that of its condition too.
    fn place_of(&self, node: usize) -> Vec<Frame> {
        let mut places =
            self.uniformity.blame(node).into_iter().map(|node| self.facts.body.nodes[node].value.frames());
        let is_known = |frames: &Vec<Frame>| frames.first().is_some_and(|frame| frame.line != 0);
        places.find(is_known).unwrap_or_default()
    }

    /// Adds where the threads first came to differ.
    fn trace(&self, error: Diagnostic, start: usize) -> Diagnostic {
        let source = self.source(start);
        let node = &self.facts.body.nodes[source];
        let why = match (node.marker, node.effect) {
            (Some(Marker::Thread), _) => "this depends on the thread's position",
            (Some(Marker::Warp), _) => "this depends on the warp's position",
            (Some(Marker::Group), _) => "this depends on the warpgroup's position",
            (Some(Marker::Cluster), _) => "this depends on the cluster's position",
            (Some(Marker::Block), _) => "this depends on the block's position",
            (Some(Marker::Ballot | Marker::Shuffle | Marker::Allocate), _) => {
                "each warp gets its own result here"
            }
            (_, Effect::Atomic(_)) => "an atomic can give each thread a different value",
            (_, Effect::Read(_) | Effect::Copy { .. })
                if self.uniformity.values[source].level == Level::Block =>
            {
                "each block reads its own shared memory here"
            }
            _ => "the build cannot see inside this, so its result may differ in each thread",
        };
        error.at(node.value, why)
    }
}

fn noun(operation: Operation) -> String {
    match operation {
        Operation::OpenToRead | Operation::OpenToWrite => Operation::Barrier.name().into(),
        _ if operation.name().starts_with('`') => format!("call to {}", operation.name()),
        _ => operation.name().into(),
    }
}

fn with_way_out(error: Diagnostic, team: Level, thing: &str) -> Diagnostic {
    match team.name() {
        _ if !matches!(team, Level::Block | Level::Warp) => error,
        team => error.help(format!(
            "if the {thing} is in fact the same in the whole {team}, pass it through `{team}.uniform(..)`"
        )),
    }
}

/// A collective that inlining did not bring into the kernel cannot be checked.
pub fn check_hidden(copy: &Module, request: &Request) -> Vec<Diagnostic> {
    let Some(agree) = copy.function(Marker::Agree.symbol()) else { return Vec::new() };
    let is_collective = |value: &Value| value.kind() == Kind::Call && value.callee() == agree;
    let helpers = copy.functions().into_iter().filter(|function| function.name() != request.entry);
    let calls = helpers.filter_map(|helper| helper.instructions().into_iter().find(is_collective));
    let error = |call: Value| {
        let what =
            noun(call.operand(1).integer().and_then(Operation::from_code).unwrap_or(Operation::Barrier));
        Diagnostic::new(
            Code::HiddenCollective,
            format!("this {what} is behind a call that cannot be inlined"),
        )
        .at(call, "the build cannot prove that the whole team gets here")
        .note(
            "it is reached by recursion, or through a `dyn` or a function pointer that is chosen at run time",
        )
        .help("write the recursion as a loop, or choose the function with a `match` on an enum")
    };
    calls.map(error).collect()
}
