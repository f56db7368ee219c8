//! Needs a body. Gives the memory that each value may point into.

use super::body::Place;
use super::memory::{Cell, Join, Memory};
use super::{Body, Effect, Node};
use crate::llvm::Kind;
use std::collections::BTreeSet;
use warpsafe_abi::marker::Marker;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The place of what a closure captured on the host.
    Captures,
    /// The value was read from there.
    Captured,
    Global,
    /// A buffer that the launch only reads.
    Input,
    /// A buffer that the launch may write.
    Output,
    /// Some shared memory. The boxes that it may be in are listed too, if they are known.
    Shared,
    /// The variable that this `alloca` node makes.
    Local(usize),
    /// The shared memory that this node allocates.
    Box(usize),
    /// It came out of a call that was not inlined.
    Unknown,
}

pub type Set = BTreeSet<Origin>;

impl Join for Set {
    fn join(&mut self, other: &Self) -> bool {
        let before = self.len();
        self.extend(other);
        self.len() != before
    }
}

/// The allocating nodes in `set`.
pub fn boxes(set: &Set) -> impl Iterator<Item = usize> {
    set.iter().filter_map(|origin| if let Origin::Box(node) = origin { Some(*node) } else { None })
}

fn variables(set: &Set) -> Vec<Cell> {
    set.iter()
        .filter_map(|origin| if let Origin::Local(node) = origin { Some(Cell::whole(*node)) } else { None })
        .collect()
}

pub struct Origins {
    values: Vec<Set>,
    pub memory: Memory<Set>,
    nothing: Set,
}

impl Origins {
    pub fn new(body: &Body) -> Self {
        let values = vec![Set::new(); body.nodes.len()];
        let mut origins = Self { values, memory: Memory::default(), nothing: Set::new() };
        while body
            .nodes
            .iter()
            .enumerate()
            .fold(false, |changed, (i, node)| origins.step(body, i, node) | changed)
        {}
        origins
    }

    pub fn of(&self, node: Option<usize>) -> &Set {
        node.map_or(&self.nothing, |node| &self.values[node])
    }

    /// The parts of local variables that `place` may be.
    pub fn cells(&self, place: Place) -> Vec<Cell> {
        let end = place.len.and_then(|len| place.offset.checked_add(len));
        match (place.base, end) {
            (Some(variable), Some(end)) if self.values[variable].contains(&Origin::Local(variable)) => {
                vec![Cell { variable, start: place.offset, end, is_exact: place.is_exact }]
            }
            _ => variables(self.of(place.pointer)),
        }
    }

    /// All that the operands of `node` point to, directly or through pointers in memory.
    pub fn reach(&self, node: &Node) -> Set {
        self.reach_from(node.operands.iter().copied())
    }

    pub fn reach_from(&self, values: impl Iterator<Item = Option<usize>>) -> Set {
        let mut reach: Set = values.flat_map(|value| self.of(value)).copied().collect();
        while reach.join(&self.memory.read(&variables(&reach))) {}
        if reach.contains(&Origin::Captures) {
            reach.insert(Origin::Captured);
        }
        reach
    }

    pub fn reachable_cells(&self, node: &Node) -> Vec<Cell> {
        variables(&self.reach(node))
    }

    /// What a load from `place` may give, apart from the contents of local variables.
    fn foreign(&self, place: Place) -> Set {
        let from = self.of(place.pointer);
        let captured = from.contains(&Origin::Captures).then_some(Origin::Captured);
        captured.into_iter().chain(from.get(&Origin::Unknown).copied()).collect()
    }

    /// Returns whether anything was learnt.
    fn step(&mut self, body: &Body, index: usize, node: &Node) -> bool {
        let (mut value, mut changed) = (Set::new(), false);
        match node.effect {
            Effect::None => value = self.computed(body, index, node),
            Effect::Read(from) => {
                value = self.memory.read(&self.cells(from));
                value.join(&self.foreign(from));
            }
            Effect::Write(to, stored) => {
                changed = self.memory.write(&self.cells(to), &self.of(stored).clone())
            }
            Effect::Copy { to, from } => {
                changed = self.memory.copy(&self.cells(to), &self.cells(from));
                changed |= self.memory.write(&self.cells(to), &self.foreign(from));
            }
            Effect::Atomic(place) if self.cells(place).is_empty() => value = self.foreign(place),
            Effect::Opaque if node.only_reads => {}
            Effect::Atomic(_) | Effect::Opaque => {
                value = self.reach(node);
                value.insert(Origin::Unknown);
                changed = self.memory.write(&variables(&value), &value);
            }
        }
        // Neither a float nor a flag can hold an address.
        let is_narrow = || {
            node.value.ty().float_bits().is_some() || node.value.ty().integer_bits().is_some_and(|n| n < 8)
        };
        changed | (!value.is_empty() && !is_narrow() && self.values[index].join(&value))
    }

    fn computed(&self, body: &Body, index: usize, node: &Node) -> Set {
        let operand = |position: usize| self.of(node.operands[position]);
        let is_address = |position: usize| {
            node.operands[position].is_some_and(|n| body.nodes[n].kind == Kind::PointerToInteger)
        };
        match (node.kind, node.marker) {
            (_, Some(Marker::Captures)) => [Origin::Captures].into(),
            (Kind::Alloca, _) => [Origin::Local(index)].into(),
            (_, Some(Marker::Allocate | Marker::Dynamic)) => [Origin::Box(index)].into(),
            (_, Some(Marker::Buffer)) => {
                [if node.constant(1) == Some(0) { Origin::Input } else { Origin::Output }].into()
            }
            (_, Some(Marker::GlobalPointer)) => {
                let buffers = operand(0)
                    .iter()
                    .filter(|origin| matches!(origin, Origin::Input | Origin::Output | Origin::Unknown));
                buffers.copied().chain([Origin::Global]).collect()
            }
            (_, Some(Marker::SharedPointer)) => {
                boxes(operand(0)).map(Origin::Box).chain([Origin::Shared]).collect()
            }
            (Kind::Offset, _) | (_, Some(Marker::BlockScope)) => operand(0).clone(),
            // The distance between two pointers is a plain number.
            (Kind::Subtract, _) if is_address(1) => Set::new(),
            (Kind::Compare | Kind::Terminator, _) => Set::new(),
            (_, Some(marker)) if marker != Marker::Shuffle => Set::new(),
            _ => node.operands.iter().flat_map(|&operand| self.of(operand)).copied().collect(),
        }
    }
}
