//! Needs a body and its origins. Gives the boxes that are still in use at each allocation.
//!
//! A box is in use while any value or variable that may hold its address will be read again. So
//! `Drop` and `forget` play no part.

use super::memory::Cell;
use super::{Body, Effect, Origins, boxes};
use crate::llvm::Kind;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use warpsafe_abi::marker::Marker;

/// By allocating node: the allocating nodes of the boxes in use there, each with a later use.
pub struct Liveness(pub BTreeMap<usize, BTreeMap<usize, usize>>);

/// A node that needs a value, and the block and position at which it does.
struct Use {
    user: usize,
    block: usize,
    before: usize,
}

impl Liveness {
    pub fn new(body: &Body, origins: &Origins) -> Self {
        let mut liveness =
            Self(body.calls(Marker::Allocate).map(|(index, _)| (index, BTreeMap::new())).collect());
        let mut uses = BTreeMap::<usize, Vec<Use>>::new();
        let (mut reads, mut writes) = (Vec::<(Cell, usize)>::new(), Vec::<(Cell, usize)>::new());
        for (user, node) in body.nodes.iter().enumerate() {
            for (position, &operand) in node.operands.iter().enumerate() {
                let Some(value) = operand.filter(|_| boxes(origins.of(operand)).next().is_some()) else {
                    continue;
                };
                let at = match node.kind {
                    Kind::Phi => node.incoming[position].map(|block| (block, body.blocks[block].nodes.end)),
                    _ => Some((node.block, user)),
                };
                uses.entry(value).or_default().extend(at.map(|(block, before)| Use { user, block, before }));
            }
            writes.extend(node.forgets.map(|variable| (Cell::whole(variable), user)));
            let (read, written) = match node.effect {
                Effect::None => continue,
                Effect::Read(from) => (origins.cells(from), Vec::new()),
                Effect::Write(to, _) => (Vec::new(), origins.cells(to)),
                Effect::Copy { to, from } => (origins.cells(from), origins.cells(to)),
                Effect::Atomic(_) | Effect::Opaque => (origins.reachable_cells(node), Vec::new()),
            };
            reads.extend(read.into_iter().map(|cell| (cell, user)));
            writes.extend(written.into_iter().filter(|cell| cell.is_exact).map(|cell| (cell, user)));
        }

        for (value, uses) in uses {
            liveness.mark(body, &boxes(origins.of(Some(value))).collect::<Vec<_>>(), uses, &[value]);
        }
        for (cell, set) in origins.memory.cells() {
            let readers = reads.iter().filter(|(read, _)| read.overlaps(*cell));
            let uses =
                readers.map(|&(_, user)| Use { user, block: body.nodes[user].block, before: user }).collect();
            let definitions =
                writes.iter().filter(|(written, _)| written.covers(*cell)).map(|&(_, node)| node);
            liveness.mark(body, &boxes(set).collect::<Vec<_>>(), uses, &definitions.collect::<Vec<_>>());
        }
        liveness
    }

    /// Walks back from each use to the `definitions`, which are in order.
    fn mark(&mut self, body: &Body, held: &[usize], mut uses: Vec<Use>, definitions: &[usize]) {
        let mut seen = FxHashSet::default();
        while let Some(Use { user, block, before }) = uses.pop().filter(|_| !held.is_empty()) {
            let first = body.blocks[block].nodes.start;
            let defined = definitions[..definitions.partition_point(|&node| node < before)]
                .last()
                .filter(|&&n| n >= first);
            for (_, live) in self.0.range_mut(defined.map_or(first, |node| node + 1)..before) {
                held.iter().for_each(|&held| _ = live.entry(held).or_insert(user));
            }
            if defined.is_none() {
                let earlier = body.blocks[block].predecessors.iter().filter(|&&block| seen.insert(block));
                uses.extend(earlier.map(|&block| Use { user, block, before: body.blocks[block].nodes.end }));
            }
        }
    }
}
