//! Needs inlined code. Guarantees that a variable's counters can become registers, even if it also
//! holds an array that is read at a computed index.
//!
//! `array.into_iter()` keeps its cursor and its data in one variable. The index keeps the cursor in
//! memory, which keeps the loop from unrolling, which keeps the index from being a constant. So the
//! variable gets a twin: every write goes to both, and reads at a fixed offset go to the twin.

use crate::llvm::{Builder, Kind, Module, Value};
use rustc_hash::FxHashSet;

/// An operand of an instruction that points a fixed number of bytes into the variable.
struct Access {
    user: Value,
    operand: usize,
    offset: u64,
}

#[derive(Default)]
struct Uses {
    reads: Vec<Access>,
    writes: Vec<Access>,
    has_computed_reads: bool,
}

/// Returns whether it changed anything.
pub fn separate_counters(module: &Module) -> bool {
    let mut changed = false;
    for variable in
        module.instructions().into_iter().filter(|value| value.kind() == Kind::Alloca).collect::<Vec<_>>()
    {
        let Some(Uses { reads, writes, has_computed_reads }) = uses(variable) else { continue };
        // `libm` forces evaluation with volatile accesses, but nothing can watch a thread's own variable.
        for Access { user, .. } in
            reads.iter().chain(&writes).filter(|a| a.user.kind() != Kind::Call && a.user.is_volatile())
        {
            user.clear_volatile();
            changed = true;
        }
        let is_updated =
            |read: &Access| read.user.kind() == Kind::Load && writes.iter().any(|w| w.offset == read.offset);
        if !has_computed_reads || !reads.iter().any(is_updated) {
            continue;
        }
        let twin = Builder::before(variable).copy(variable);
        let redirect = |user: Value, Access { operand, offset, .. }: &Access| {
            let pointer =
                Builder::before(user).offset(module.integer(8), twin, module.integer(64).constant(*offset));
            user.set_operand(*operand, pointer);
        };
        reads.iter().for_each(|read| redirect(read.user, read));
        writes.iter().for_each(|write| redirect(Builder::before(write.user).copy(write.user), write));
        changed = true;
    }
    changed
}

/// `None` if the variable is written at a computed index, or if its address goes anywhere else.
fn uses(variable: Value) -> Option<Uses> {
    let (mut uses, mut seen, mut pending) =
        (Uses::default(), FxHashSet::default(), vec![(variable, Some(0_u64))]);
    while let Some((pointer, offset)) = pending.pop() {
        for user in pointer.users() {
            let operands = user.operands();
            let operand = operands.iter().position(|&operand| operand == pointer)?;
            let callee = if user.kind() == Kind::Call { user.callee().name() } else { String::new() };
            let is_copy = callee.starts_with("llvm.memcpy.");
            let access = offset.map(|offset| Access { user, operand, offset });
            match (user.kind(), operand) {
                (Kind::Load, _) if access.is_none() => uses.has_computed_reads = true,
                (Kind::Call, 1) if is_copy && access.is_none() => uses.has_computed_reads = true,
                (Kind::Load, _) => uses.reads.push(access?),
                (Kind::Call, 1) if is_copy => uses.reads.push(access?),
                (Kind::Store, 1) => uses.writes.push(access?),
                (Kind::Call, 0) if is_copy || callee.starts_with("llvm.memset.") => uses.writes.push(access?),
                (Kind::Call, _) if callee.starts_with("llvm.lifetime.") => {}
                (Kind::Compare, _) => {}
                (Kind::Offset | Kind::Phi | Kind::Select, _) => {
                    let offset =
                        offset.zip(user.constant_step()).map(|(offset, (_, step))| offset.wrapping_add(step));
                    pending.extend(seen.insert(user).then_some((user, offset)));
                }
                _ => return None,
            }
        }
    }
    // A copy within the variable would have to change in two ways at once.
    let copies: Vec<Value> =
        uses.reads.iter().map(|read| read.user).filter(|user| user.kind() == Kind::Call).collect();
    let is_internal = |write: &Access| {
        copies.contains(&write.user)
            || write.user.kind() == Kind::Call && seen.contains(&write.user.operand(1))
    };
    (!uses.writes.iter().any(is_internal)).then_some(uses)
}
