//! Needs origins, and which boxes share memory. Gives the block barriers that order something.
//!
//! It follows what the block may have read and written since its last barrier. Opening a box needs
//! a barrier if the new view conflicts with that; allocating one does if its memory was touched.

use crate::analysis::{Effect, Facts, Node, Origin, Place, boxes};
use fixedbitset::FixedBitSet;
use std::collections::BTreeSet;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{Level, Operation};

/// The accesses since the last barrier: two bits for each box, two for all of global memory, and one
/// for atomic and raw accesses, whose order a barrier may be there to fix.
type Touched = FixedBitSet;

const UNORDERED: usize = 0;
const GLOBAL: usize = 1;

fn read_bit(region: usize) -> usize {
    2 * region - 1
}

fn write_bit(region: usize) -> usize {
    2 * region
}

enum Event {
    Access(Touched),
    /// It needs a barrier if any of these is set.
    Open(Touched),
    Allocate,
    /// A barrier that is always there.
    Barrier,
}

pub struct Barriers<'a> {
    facts: &'a Facts,
    /// The allocating nodes. The region of the first is 2.
    sites: Vec<usize>,
    events: Vec<Vec<(usize, Event)>>,
}

#[derive(Default)]
pub struct Choice {
    pub kept: BTreeSet<usize>,
    /// The kept barriers that a conflicting access reaches.
    conflicts: BTreeSet<usize>,
    /// Pairs of boxes where the second may have been touched since the last barrier when the first is made.
    pub unsettled: BTreeSet<(usize, usize)>,
}

impl<'a> Barriers<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let is_site = |&index: &usize| {
            matches!(facts.body.nodes[index].marker, Some(Marker::Allocate | Marker::Dynamic))
        };
        let mut this =
            Self { facts, sites: (0..facts.body.nodes.len()).filter(is_site).collect(), events: Vec::new() };
        let events = |nodes: std::ops::Range<usize>| {
            nodes.filter_map(|i| Some((i, this.event(&facts.body.nodes[i])?))).collect()
        };
        this.events = facts.body.blocks.iter().map(|block| events(block.nodes.clone())).collect();
        this
    }

    /// The nodes that have a barrier unless it is removed.
    pub fn candidates(&self) -> impl Iterator<Item = usize> {
        let is_candidate = |(_, event): &&(usize, Event)| matches!(event, Event::Open(_) | Event::Allocate);
        self.events.iter().flatten().filter(is_candidate).map(|&(node, _)| node)
    }

    fn nothing(&self) -> Touched {
        Touched::with_capacity(write_bit(GLOBAL + self.sites.len()) + 1)
    }

    fn region(&self, site: usize) -> usize {
        GLOBAL + 1 + self.sites.binary_search(&site).expect("a box comes from a site")
    }

    /// Sets `bit` for all memory that a pointer with these origins may be in.
    fn mark(&self, touched: &mut Touched, origins: &BTreeSet<Origin>, bit: fn(usize) -> usize) {
        let is_unknown = origins.contains(&Origin::Unknown);
        touched.extend(boxes(origins).map(|site| bit(self.region(site))));
        if is_unknown || origins.contains(&Origin::Global) {
            touched.insert(bit(GLOBAL));
        }
        if origins.contains(&Origin::Shared) && boxes(origins).next().is_none() {
            touched.extend(self.sites.iter().map(|&site| bit(self.region(site))));
        }
    }

    fn event(&self, node: &Node) -> Option<Event> {
        let (origins, mut touched) = (&self.facts.origins, self.nothing());
        let mut access = |place: Place, bit| self.mark(&mut touched, origins.of(place.pointer), bit);
        match (node.marker, node.effect) {
            (Some(Marker::Allocate), _) => return (node.team(1) == Level::Block).then_some(Event::Allocate),
            (Some(Marker::Barrier), _) => return (node.team(0) <= Level::Block).then_some(Event::Barrier),
            (Some(Marker::Open), _) => return Some(Event::Open(self.conflicts(node))),
            (_, Effect::None) => return None,
            (_, Effect::Read(from)) => access(from, read_bit),
            (_, Effect::Write(to, _)) => access(to, write_bit),
            (_, Effect::Copy { to, from }) => {
                access(from, read_bit);
                access(to, write_bit);
            }
            (_, Effect::Atomic(_) | Effect::Opaque) => {
                self.mark(&mut touched, &origins.reach(node), write_bit);
                touched.insert(UNORDERED);
            }
        }
        (!touched.is_clear()).then_some(Event::Access(touched))
    }

    fn conflicts(&self, open: &Node) -> Touched {
        let mut origins: BTreeSet<Origin> =
            boxes(self.facts.origins.of(open.operands[3])).map(Origin::Box).collect();
        origins.extend((open.constant(2) != Some(0)).then_some(Origin::Shared));
        origins.extend((open.constant(2) != Some(1)).then_some(Origin::Global));
        let mut conflicts = self.nothing();
        conflicts.insert(UNORDERED);
        self.mark(&mut conflicts, &origins, write_bit);
        if open.constant(1) != Some(Operation::OpenToRead as u64) {
            self.mark(&mut conflicts, &origins, read_bit);
        }
        conflicts
    }

    /// `overlap` says whether the boxes of two nodes share memory.
    pub fn choose(&self, overlap: impl Fn(usize, usize) -> bool) -> Choice {
        let mut best = self.complete(BTreeSet::new(), &overlap);
        // A barrier may have been kept for accesses that one kept later now stands between.
        loop {
            let other = self.complete(&best.kept & &best.conflicts, &overlap);
            if other.kept.len() >= best.kept.len() {
                return best;
            }
            best = other;
        }
    }

    /// Adds to the `kept` barriers until every conflict has one.
    fn complete(&self, mut kept: BTreeSet<usize>, overlap: &impl Fn(usize, usize) -> bool) -> Choice {
        loop {
            let choice = self.survey(&kept, overlap);
            if choice.kept == kept {
                return choice;
            }
            kept = choice.kept;
        }
    }

    /// Follows the accesses past all but the `kept` barriers, and keeps each that one conflicts with.
    fn survey(&self, kept: &BTreeSet<usize>, overlap: &impl Fn(usize, usize) -> bool) -> Choice {
        let (blocks, mut survey) =
            (&self.facts.body.blocks, Choice { kept: kept.clone(), ..Choice::default() });
        let mut on_entry = vec![self.nothing(); blocks.len()];
        let mut pending: BTreeSet<usize> =
            (0..blocks.len()).filter(|&block| !self.events[block].is_empty()).collect();
        while let Some(number) = pending.pop_first() {
            let mut touched = on_entry[number].clone();
            for (node, event) in &self.events[number] {
                let conflicts = match event {
                    Event::Access(accesses) => {
                        touched.union_with(accesses);
                        continue;
                    }
                    Event::Barrier => false,
                    Event::Open(conflicts) => !conflicts.is_disjoint(&touched),
                    Event::Allocate => self.touched_boxes(&touched).any(|other| overlap(*node, other)),
                };
                survey.conflicts.extend(conflicts.then_some(*node));
                survey.kept.extend(conflicts.then_some(*node));
                if matches!(event, Event::Barrier) || survey.kept.contains(node) {
                    touched.clear();
                } else if matches!(event, Event::Allocate) {
                    survey.unsettled.extend(self.touched_boxes(&touched).map(|other| (*node, other)));
                }
            }
            for &next in &blocks[number].successors {
                if !touched.is_subset(&on_entry[next]) {
                    on_entry[next].union_with(&touched);
                    pending.insert(next);
                }
            }
        }
        survey
    }

    fn touched_boxes(&self, touched: &Touched) -> impl Iterator<Item = usize> {
        touched.ones().filter_map(|bit| bit.div_ceil(2).checked_sub(GLOBAL + 1)).map(|site| self.sites[site])
    }
}
