//! Needs rotated loops. Guarantees that a loop over `a..=b` steps by a constant, so LLVM can count it.
//!
//! Such a range stays on its last value, since the next may not exist: it steps by `i < b`, taken as a
//! number. But the loop goes round again only if that is true.

use crate::llvm::{Bitwise, Block, Builder, Kind, Module, Value};

pub fn step_evenly(module: &Module) {
    for block in module.functions().into_iter().flat_map(Value::blocks) {
        let Some((condition, targets)) = block.fork() else { continue };
        for (target, truth) in targets.into_iter().zip([false, true]) {
            for phi in target.phis() {
                mend(block, phi, &implied(condition, truth));
            }
        }
    }
}

/// The conditions that have a known value if `condition` is `truth`.
fn implied(condition: Value, truth: bool) -> Vec<(Value, bool)> {
    let parts = match (condition.kind(), truth) {
        _ if condition.users().len() > 1 => None,
        (Kind::Bitwise(Bitwise::And), true) | (Kind::Bitwise(Bitwise::Or), false) => Some([0, 1]),
        (Kind::Select, true) if condition.operand(2).integer() == Some(0) => Some([0, 1]),
        (Kind::Select, false) if condition.operand(1).integer() == Some(1) => Some([0, 2]),
        _ => None,
    };
    match parts {
        Some(parts) => parts.into_iter().flat_map(|part| implied(condition.operand(part), truth)).collect(),
        None => vec![(condition, truth)],
    }
}

fn mend(from: Block, phi: Value, facts: &[(Value, bool)]) -> Option<()> {
    let next = Some(phi.incoming_from(from)).filter(|next| next.kind() == Kind::Add)?;
    let (side, (flag, step)) = (0..2).find_map(|side| Some((side, next.operand(side).flag_as_number()?)))?;
    let is_set =
        |&(fact, truth): &(Value, bool)| if truth { fact == flag } else { fact.is_opposite_of(flag) };
    let is_part_of_test = |user: Value| {
        user.kind() == Kind::Compare && user.users().len() == 1 && facts.iter().any(|&(fact, _)| fact == user)
    };
    let (phis, tests): (Vec<_>, Vec<_>) = next.users().into_iter().partition(|&user| user == phi);
    if !facts.iter().any(is_set) || phis.len() != 1 || !tests.iter().copied().all(is_part_of_test) {
        return None;
    }
    // Made anew, they lose their promises not to overflow.
    next.replace_uses(Builder::before(next).repeat(next, next.operand(1 - side), next.ty().constant(step)));
    for test in tests {
        test.replace_uses(Builder::before(test).repeat(test, test.operand(0), test.operand(1)));
    }
    Some(())
}
