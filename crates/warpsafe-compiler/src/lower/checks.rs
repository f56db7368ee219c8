//! Needs optimised code that still calls `fail`. Guarantees that a run of checks takes one branch, ahead
//! of the accesses that it guards, and that the checks at the top of a loop are part of the loop's own test.
//!
//! The accesses then overlap, and the loop has one exit, so it can be unrolled. A thread meets the same
//! first failure as before, but may not have made the last plain stores that came before it.

use crate::analysis::{Body, Loop};
use crate::llvm::{Block, Builder, Kind, Module, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use warpsafe_abi::marker::Marker;

/// What is computed early waits in registers.
const MAX_CHECKS: usize = 32;
const MAX_STEPS_FOR_EACH: usize = 24;

struct Check {
    block: Block,
    condition: Value,
    passes_if: bool,
    success: Block,
    failure: Block,
}

impl Check {
    fn ending(block: Block) -> Option<Self> {
        let (condition, targets) = block.fork().filter(|(condition, _)| !condition.is_constant())?;
        let passes_if =
            [true, false].into_iter().find(|&side| call_to_fail(targets[usize::from(!side)]).is_some())?;
        let [success, failure] = [passes_if, !passes_if].map(|side| targets[usize::from(side)]);
        Some(Self { block, condition, passes_if, success, failure })
    }
}

fn call_to_fail(block: Block) -> Option<Value> {
    let instructions = (block.terminator().kind() == Kind::Unreachable).then(|| block.instructions())?;
    let [earlier @ .., call, _] = &instructions[..] else { return None };
    let is_fail = call.kind() == Kind::Call && call.callee().name() == Marker::Fail.symbol();
    (is_fail && earlier.iter().all(|&value| can_be_skipped(value))).then_some(*call)
}

/// Whether no other thread can be waiting for it, and no user watching.
fn can_be_skipped(value: Value) -> bool {
    match value.kind() {
        Kind::Load | Kind::Store => !value.is_atomic() && !value.is_volatile(),
        Kind::Call => value.is_pure_call() || value.callee().name().starts_with("llvm.assume"),
        kind => !matches!(kind, Kind::Atomic | Kind::Fence),
    }
}

pub fn hoist(module: &Module) {
    let functions = || module.functions().into_iter().filter(|function| !function.is_declaration());
    for function in functions() {
        let body = Body::new(module, function);
        let is_plain = |&block: &usize| {
            body.nodes[body.blocks[block].nodes.clone()].iter().all(|n| can_be_skipped(n.value))
        };
        let loops = Vec::from_iter(body.loops());
        let could_unroll = |found: &&Loop| {
            found.counters.iter().any(|next| next.operand(1).is_constant())
                && !loops.iter().any(|inner| found.is_around(inner))
                // A thread that fails must not wait for its warp to leave a loop that waits for it.
                && found.members.iter().all(is_plain)
        };
        let heads = Vec::from_iter(loops.iter().filter(could_unroll).map(|found| body.block(found.head)));
        heads.into_iter().for_each(|head| move_to_edges(module, head));
    }
    module.run("function(simplifycfg)", None);
    for function in functions() {
        let body = Body::new(module, function);
        let blocks = Vec::from_iter((0..body.blocks.len()).map(|block| body.block(block)));
        for check in blocks.into_iter().filter_map(Check::ending) {
            if check.success.predecessors().len() == 1 {
                move_to_edges(module, check.success);
            }
        }
    }
    module.run("function(simplifycfg,early-cse)", None);
}

/// The checks that follow each other from the top of `head`, and can all be made before it.
struct Run {
    head: Block,
    blocks: FxHashSet<Block>,
    checks: Vec<Check>,
}

impl Run {
    fn from(head: Block) -> Self {
        let (mut run, mut block) = (Self { head, blocks: FxHashSet::default(), checks: Vec::new() }, head);
        while let Some(check) = Check::ending(block)
            && run.checks.len() < MAX_CHECKS
            && (block == head || block.predecessors().len() == 1)
            && block.instructions().into_iter().all(can_be_skipped)
        {
            run.blocks.extend([block, check.failure]);
            let needed = call_to_fail(check.failure).into_iter().flat_map(Value::arguments);
            if !run.is_known_early(&check, needed.chain([check.condition]).collect()) {
                break;
            }
            block = check.success;
            run.checks.push(check);
        }
        run
    }

    fn holds(&self, value: Value) -> bool {
        value.is_instruction() && self.blocks.contains(&value.block())
    }

    fn is_known_early(&self, check: &Check, mut pending: Vec<Value>) -> bool {
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            match value.kind() {
                _ if !self.holds(value) || !seen.insert(value) => {}
                Kind::Phi if value.block() == self.head => {}
                Kind::Phi if value.block() == check.failure => pending.push(value.incoming_from(check.block)),
                _ if value.can_run_early() && seen.len() <= MAX_STEPS_FOR_EACH => {
                    pending.extend(value.operands())
                }
                _ => return false,
            }
        }
        true
    }
}

/// Computes the values of a run as they will be after one edge into it.
#[derive(Clone)]
struct Preview<'a> {
    run: &'a Run,
    from: Block,
    made: FxHashMap<Value, Value>,
}

impl Preview<'_> {
    fn of(&mut self, value: Value, check: &Check, builder: &Builder) -> Value {
        match (self.made.get(&value), value.kind()) {
            (Some(&made), _) => made,
            _ if !self.run.holds(value) => value,
            (_, Kind::Phi) if value.block() == self.run.head => value.incoming_from(self.from),
            (_, Kind::Phi) => self.of(value.incoming_from(check.block), check, builder),
            _ => {
                let operands =
                    Vec::from_iter(value.operands().into_iter().map(|v| self.of(v, check, builder)));
                *self.made.entry(value).or_insert(builder.copy_with(value, operands))
            }
        }
    }
}

fn move_to_edges(module: &Module, head: Block) {
    let (run, edges) = (Run::from(head), head.predecessors());
    let is_simple = |from: &Block| from.fork().is_some() || from.successors().len() == 1;
    let is_outside = |from: &Block| run.checks.iter().all(|check| check.block != *from);
    if run.checks.is_empty() || !edges.iter().all(|from| is_simple(from) && is_outside(from)) {
        return;
    }
    edges.into_iter().for_each(|from| check_on_edge(module, &run, from));
    for Check { block, success, failure, .. } in run.checks {
        block.set_fork(module.integer(1).constant(1), [failure, success]);
    }
}

fn check_on_edge(module: &Module, run: &Run, from: Block) {
    let (end, flag) = (from.terminator(), module.integer(1));
    let (builder, mut preview) = (Builder::before(end), Preview { run, from, made: FxHashMap::default() });
    let is = |condition, truth: bool| if truth { condition } else { builder.not(condition) };
    let passes =
        run.checks.iter().map(|check| is(preview.of(check.condition, check, &builder), check.passes_if));
    let passes = Vec::from_iter(passes);

    // Off the fast path, the checks are made again, one at a time.
    let failures = run.checks.iter().map(|check| {
        let failure = Builder::in_new_block(end.function());
        preview.clone().of(call_to_fail(check.failure).expect("it is a check"), check, &failure);
        failure.unreachable();
        failure.block()
    });
    let choose = |condition, targets| {
        let choice = Builder::in_new_block(end.function());
        choice.fork(condition, targets);
        choice.block()
    };
    let first_failure = Vec::from_iter(passes.iter().copied().zip(failures))
        .into_iter()
        .rev()
        .reduce(|(_, later), (passes, failure)| (passes, choose(passes, [failure, later])))
        .expect("there is a check")
        .1;

    // A later condition may be poison where an earlier one is false, so this is not a plain `and`.
    let all_of = |first| passes.iter().fold(first, |all, &next| builder.select(all, next, flag.zero()));
    match from.fork() {
        Some((condition, targets)) => {
            let enters_if = targets[1] == run.head;
            let (enters, other) = (is(condition, enters_if), targets[usize::from(!enters_if)]);
            let aside = choose(enters, [other, first_failure]);
            from.set_fork(all_of(enters), [aside, run.head]);
            other.replace_predecessor(from, aside);
        }
        None => {
            builder.fork(all_of(flag.constant(1)), [first_failure, run.head]);
            end.erase();
        }
    }
}
