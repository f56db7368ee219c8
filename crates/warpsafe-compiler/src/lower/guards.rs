//! Needs optimised code. Guarantees that what follows a branch, and matters only if it was taken, is
//! done inside it. In `filter_map(..).fold(..)`, a rejected item then costs nothing more.

use crate::llvm::{Bitwise, Block, Builder, Kind, Module, Value};
use rustc_hash::FxHashMap;

const MAX_STEPS: usize = 16;

/// `arm` runs if `condition` holds at the end of `start`. Both go on to `join`.
struct Guard {
    condition: Value,
    start: Block,
    arm: Block,
    join: Block,
}

pub fn extend(module: &Module) {
    for start in module.functions().into_iter().flat_map(Value::blocks) {
        let Some((condition, [join, arm])) = start.fork() else { continue };
        if arm.successors() == [join] && arm.predecessors() == [start] && join.predecessors().len() == 2 {
            let guard = Guard { condition, start, arm, join };
            join.instructions().into_iter().for_each(|value| guard.take_in(value));
        }
    }
}

impl Guard {
    fn take_in(&self, choice: Value) {
        if choice.kind() != Kind::Select || !self.is_needed_by(choice.operand(0)) {
            return;
        }
        let otherwise = match choice.operand(2) {
            value if !self.follows(value) => value,
            value if value.kind() == Kind::Phi => value.incoming_from(self.start),
            _ => return,
        };
        let mut made = FxHashMap::from_iter([(self.condition, self.condition.ty().constant(1))]);
        if let Some(taken) = self.in_arm(choice, &mut made, MAX_STEPS) {
            let top = Builder::before(self.join.instructions()[0]);
            choice.replace_uses(top.phi(choice.ty(), [(taken, self.arm), (otherwise, self.start)]));
        }
    }

    /// Whether `test` is false unless the arm has run.
    fn is_needed_by(&self, test: Value) -> bool {
        test == self.condition
            || match test.kind() {
                Kind::Bitwise(Bitwise::And) => test.operands().contains(&self.condition),
                Kind::Select => test.operand(0) == self.condition && test.operand(2).integer() == Some(0),
                Kind::Phi => self.follows(test) && test.incoming_from(self.start).integer() == Some(0),
                _ => false,
            }
    }

    fn follows(&self, value: Value) -> bool {
        value.is_instruction() && value.block() == self.join
    }

    /// Computes `value` at the end of the arm. What is left over from a failed try is dead code.
    fn in_arm(&self, value: Value, made: &mut FxHashMap<Value, Value>, steps: usize) -> Option<Value> {
        match made.get(&value) {
            Some(&made) => Some(made),
            None if !self.follows(value) => Some(value),
            None if value.kind() == Kind::Phi => Some(value.incoming_from(self.arm)),
            None if !value.can_run_early() || steps <= made.len() => None,
            None => {
                let operands = value.operands().into_iter().map(|part| self.in_arm(part, made, steps - 1));
                let operands = operands.collect::<Option<Vec<_>>>()?;
                let copy = Builder::before(self.arm.terminator()).copy_with(value, operands);
                Some(*made.entry(value).or_insert(copy))
            }
        }
    }
}
