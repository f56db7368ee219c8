//! Needs to know which boxes must lie apart. Gives each an offset, reusing the memory of the rest.

use crate::analysis::Facts;
use crate::prepare::Request;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{GROUP_THREADS, Level, WARP_THREADS};

/// Lets LLVM and ptxas merge neighbouring accesses into the widest that there are.
const VECTOR_ALIGN: u64 = 16;

/// Pairs of allocating nodes whose boxes must not overlap.
#[derive(Clone, Default)]
pub struct Apart(FxHashSet<(usize, usize)>);

impl Apart {
    pub fn from_liveness(facts: &Facts) -> Self {
        let mut apart = Self::default();
        facts
            .liveness
            .0
            .iter()
            .for_each(|(&site, live)| live.keys().for_each(|&other| apart.add(site, other)));
        apart
    }

    pub fn add(&mut self, a: usize, b: usize) {
        self.0.extend([(a, b), (b, a)]);
    }
}

pub struct Slot {
    pub node: usize,
    pub offset: u64,
    /// For all the warps or warpgroups together, if each has a copy.
    pub bytes: u64,
    pub warp_stride: u64,
    align: u64,
}

impl Slot {
    fn end(&self) -> u64 {
        self.offset.saturating_add(self.bytes)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.offset < other.end() && other.offset < self.end()
    }
}

pub struct Slots {
    /// The largest comes first.
    pub placed: Vec<Slot>,
    pub bytes: u64,
    pub align: u64,
}

impl Slots {
    pub fn new(facts: &Facts, request: &Request, apart: &Apart) -> Self {
        let mut slots: Vec<Slot> =
            facts.body.calls(Marker::Allocate).map(|(node, _)| unplaced(facts, request, node)).collect();
        slots.sort_by_key(|slot| (Reverse(slot.bytes), slot.node));
        let mut placed: Vec<Slot> = Vec::new();
        for mut slot in slots {
            // Warps run at their own pace, so no barrier makes their memory free for the block.
            let is_warps = |other: &Slot| other.warp_stride != 0 || slot.warp_stride != 0;
            let mut taken: Vec<&Slot> = placed
                .iter()
                .filter(|other| is_warps(other) || apart.0.contains(&(slot.node, other.node)))
                .collect();
            taken.sort_by_key(|other| other.offset);
            for other in taken {
                if slot.overlaps(other) {
                    slot.offset = other.end().checked_next_multiple_of(slot.align).unwrap_or(u64::MAX);
                }
            }
            placed.push(slot);
        }
        let bytes = placed.iter().map(Slot::end).max().unwrap_or(0);
        Self { bytes, align: placed.iter().map(|slot| slot.align).fold(VECTOR_ALIGN, u64::max), placed }
    }

    /// Whether the boxes of two nodes share memory. Dynamic ones share none with any other.
    pub fn overlap(&self, a: usize, b: usize) -> bool {
        let slot = |node| self.placed.iter().find(|slot| slot.node == node);
        a == b || slot(a).zip(slot(b)).is_some_and(|(a, b)| a.overlaps(b))
    }
}

fn unplaced(facts: &Facts, request: &Request, node: usize) -> Slot {
    let call = &facts.body.nodes[node];
    let (bytes, align) = call.constant(2).zip(call.constant(3)).expect("a box's size is in its type");
    let align = if bytes >= VECTOR_ALIGN { align.max(VECTOR_ALIGN) } else { align };
    if call.team(1) > Level::Block {
        let threads = if call.team(1) == Level::Warp { WARP_THREADS } else { GROUP_THREADS };
        let warp_stride = bytes.max(1).checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let bytes = warp_stride.saturating_mul(request.block_threads / threads as u64);
        return Slot { node, offset: 0, bytes, warp_stride, align };
    }
    Slot { node, offset: 0, bytes, warp_stride: 0, align }
}
