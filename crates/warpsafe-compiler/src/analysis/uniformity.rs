//! Needs the facts of a body. Gives, for each value, the widest team whose threads all compute it
//! alike; and for each block, the widest team whose threads all run it, equally often.
//!
//! A value varies if an operand does, or if the path that chose it does. Paths part at a branch on
//! a varying value, and meet again at its post-dominator.

use super::lanes::Lanes;
use super::memory::{Join, Memory};
use super::{Effect, Facts, Node, Origin, Place};
use crate::llvm::Kind;
use rustc_hash::FxHashSet;
use warpsafe_abi::Level;
use warpsafe_abi::marker::Marker;

/// A level, and the node to blame for it.
#[derive(Clone, Copy, Debug)]
pub struct Cause {
    pub level: Level,
    /// `None` if the value varies by its own nature.
    pub from: Option<usize>,
}

impl Default for Cause {
    fn default() -> Self {
        Self::own(Level::Grid)
    }
}

impl Cause {
    fn own(level: Level) -> Self {
        Self { level, from: None }
    }

    fn or(self, other: Self) -> Self {
        if other.level > self.level { other } else { self }
    }
}

impl Join for Cause {
    fn join(&mut self, other: &Self) -> bool {
        let grows = other.level > self.level;
        *self = self.or(*other);
        grows
    }
}

pub struct Uniformity<'a> {
    facts: &'a Facts,
    pub values: Vec<Cause>,
    /// `from` is the branch at which the threads part.
    pub control: Vec<Cause>,
    memory: Memory<Cause>,
}

impl<'a> Uniformity<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let (nodes, blocks) = (facts.body.nodes.len(), facts.body.blocks.len());
        let (values, control) = (vec![Cause::default(); nodes], vec![Cause::default(); blocks]);
        let mut this = Self { facts, values, control, memory: Memory::default() };
        while facts
            .body
            .nodes
            .iter()
            .enumerate()
            .fold(false, |changed, (i, node)| this.step(i, node) | changed)
        {}
        this
    }

    /// The level of an operand, blamed on that operand.
    pub fn of(&self, operand: Option<usize>) -> Cause {
        Cause { level: operand.map_or(Level::Grid, |node| self.values[node].level), from: operand }
    }

    fn of_all(&self, operands: &[Option<usize>]) -> Cause {
        operands.iter().fold(Cause::default(), |cause, &operand| cause.or(self.of(operand)))
    }

    /// Memory that a plain load may read does not change while it may. Each block has its own
    /// shared memory, at the same addresses.
    fn outside_variables(&self, place: Place) -> Cause {
        let origins = self.facts.origins.of(place.pointer);
        Cause::own(match (origins.contains(&Origin::Unknown), origins.contains(&Origin::Shared)) {
            (true, _) => Level::Thread,
            (_, true) => Level::Block,
            _ => Level::Grid,
        })
    }

    /// Returns whether anything was learnt.
    fn step(&mut self, index: usize, node: &Node) -> bool {
        let (origins, operands) = (&self.facts.origins, self.of_all(&node.operands));
        let stored = operands.or(self.control[node.block]);
        let (cause, changed) = match node.effect {
            Effect::None => (self.computed(node, operands), false),
            Effect::Read(from) => {
                (operands.or(self.memory.read(&origins.cells(from))).or(self.outside_variables(from)), false)
            }
            Effect::Write(to, _) => return self.memory.write(&origins.cells(to), &stored),
            Effect::Copy { to, from } => {
                let read = self.outside_variables(from);
                self.values[index].join(&read);
                let stored = stored.or(Cause { from: Some(index), ..read });
                let cells = origins.cells(to);
                return self.memory.copy(&cells, &origins.cells(from)) | self.memory.write(&cells, &stored);
            }
            Effect::Opaque if node.only_reads => return false,
            Effect::Atomic(_) | Effect::Opaque => {
                let written = Cause { level: Level::Thread, from: Some(index) };
                (Cause::own(Level::Thread), self.memory.write(&origins.reachable_cells(node), &written))
            }
        };
        let grew = self.values[index].join(&cause);
        if grew && node.kind == Kind::Terminator {
            self.part_at(node.block, Cause { level: cause.level, from: Some(index) });
        }
        changed | grew
    }

    fn computed(&self, node: &Node, operands: Cause) -> Cause {
        let lanes = Lanes { body: &self.facts.body, values: &self.values };
        let at_most =
            |level: Level, cause: Cause| if cause.level > level { Cause::own(level) } else { cause };
        match (node.kind, node.marker) {
            (_, Some(Marker::Thread)) => Cause::own(Level::Thread),
            (_, Some(Marker::Warp)) => Cause::own(Level::Warp),
            (_, Some(Marker::Group)) => Cause::own(Level::Group),
            (_, Some(Marker::Cluster)) => Cause::own(Level::Cluster),
            (_, Some(Marker::Block)) => Cause::own(Level::Block),
            (_, Some(Marker::Ballot)) => at_most(Level::Warp, operands),
            (_, Some(Marker::Allocate)) if node.team(1) > Level::Block => Cause::own(node.team(1)),
            (_, Some(Marker::Shuffle)) => {
                let (value, lane) = (self.of(node.operands[1]), self.of(node.operands[2]));
                let is_broadcast =
                    node.constant(0) == Some(warpsafe_abi::Shuffle::Lane as u64) && lane.level <= Level::Warp;
                if is_broadcast { at_most(Level::Warp, value) } else { value }
            }
            // Inline PTX can read the thread's number.
            (Kind::Call, None) if node.value.callee().assembly().is_some() => Cause::own(Level::Thread),
            _ if operands.level == Level::Thread && lanes.are_dropped_by(node) => {
                Cause { level: Level::Warp, ..operands }
            }
            (Kind::Phi, _) => operands.or(self.control[node.block]),
            _ => operands,
        }
    }

    /// Marks the blocks that threads reach apart after the branch that ends `block`.
    fn part_at(&mut self, block: usize, cause: Cause) {
        let Facts { body, flow, .. } = self.facts;
        // An outer branch has already marked all that this one would.
        if flow.successors[block].len() < 2 || self.control[block].level >= cause.level {
            return;
        }
        let meeting = flow.meeting[block];
        let (mut region, mut pending) = (FxHashSet::default(), flow.successors[block].clone());
        while let Some(next) = pending.pop() {
            if Some(next) != meeting && region.insert(next) {
                self.control[next].join(&cause);
                pending.extend(&flow.successors[next]);
            }
        }
        region.insert(block);
        for index in meeting.map_or(0..0, |meeting| body.blocks[meeting].nodes.clone()) {
            let Node { value, incoming, .. } = &body.nodes[index];
            let from_region =
                (0..incoming.len()).filter(|&i| incoming[i].is_some_and(|from| region.contains(&from)));
            let choices: Vec<_> = from_region.map(|position| value.operand(position)).collect();
            if choices.iter().any(|&choice| choice != choices[0]) {
                self.values[index].join(&cause);
            }
        }
    }

    /// The nodes that `start` owes its level to, ending with one that varies by its own nature.
    pub fn blame(&self, start: usize) -> Vec<usize> {
        let mut seen = FxHashSet::default();
        std::iter::successors(Some(start), |&node| self.values[node].from)
            .take_while(|&node| seen.insert(node))
            .collect()
    }
}
