//! Needs the facts of a checked kernel. Gives each box an address, and says which barriers stay.

mod barriers;
mod slots;

use crate::analysis::{Effect, Facts, Node};
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::Kind;
use crate::prepare::Request;
use barriers::Barriers;
use rustc_hash::{FxHashMap, FxHashSet};
use slots::{Apart, Slots};
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{Feature, Level, MAX_SHARED_BYTES};

/// Up to this size, shared memory limits the blocks on a processor less than a barrier costs.
const CHEAP_BYTES: u64 = 16 * 1024;

const TICKET_BYTES: u64 = 4;

pub struct Plan {
    /// By site number: the box's offset, and the distance between the copies of successive warps or warpgroups.
    pub slots: FxHashMap<u64, (u64, u64)>,
    /// The site numbers whose block barrier orders nothing.
    pub needless: FxHashSet<u64>,
    /// The static bytes, rounded up to where the dynamic ones start.
    pub bytes: u64,
    pub align: u64,
    /// Where an `in_order` kernel keeps its block's number.
    pub ticket: u64,
    /// The widest team in which a thread may wait for another.
    pub waits: Level,
    /// Whether a copy or another block may be using a block's memory, so that it must not just end.
    pub lends_memory: bool,
    pub cooperative: bool,
    /// Whether it recurses, calls through a pointer or prints.
    pub open_stack: bool,
}

pub fn plan(facts: &Facts, request: &Request) -> Result<Plan, Diagnostic> {
    let barriers = Barriers::new(facts);
    // First reuse memory only where a barrier already separates its uses.
    let mut apart = Apart::from_liveness(facts);
    let live_only = apart.clone();
    barriers.choose(|a, b| a == b).unsettled.iter().for_each(|&(a, b)| apart.add(a, b));
    let mut slots = Slots::new(facts, request, &apart);
    if slots.bytes > CHEAP_BYTES {
        let tight = Slots::new(facts, request, &live_only);
        slots = if tight.bytes < slots.bytes - slots.bytes / 8 || slots.bytes > MAX_SHARED_BYTES as u64 {
            tight
        } else {
            slots
        };
    }
    if slots.bytes > MAX_SHARED_BYTES as u64 {
        return Err(too_large(facts, &slots));
    }
    let kept = barriers.choose(|a, b| slots.overlap(a, b)).kept;

    let dynamic = facts.body.calls(Marker::Dynamic).filter_map(|(_, node)| node.constant(2));
    let dynamic_align = dynamic.max().unwrap_or(1);
    let site = |node: usize| facts.body.nodes[node].constant(0).expect("sites are numbered");
    let own = facts.body.nodes.iter().enumerate().map(|(i, node)| match kept.contains(&i) {
        true => Level::Block,
        false => waits(node, facts.flow.in_loop[node.block]),
    });
    let helpers = || facts.helpers.iter().flat_map(|helper| &helper.nodes);
    let waits = own.chain(helpers().map(|node| waits(node, true)));
    let is_grid_barrier = |node: &Node| node.marker == Some(Marker::Barrier) && node.team(0) == Level::Grid;
    let ticket = slots.bytes.next_multiple_of(TICKET_BYTES);
    let bytes = if request.is_in_order { ticket + TICKET_BYTES } else { slots.bytes };
    Ok(Plan {
        slots: slots.placed.iter().map(|slot| (site(slot.node), (slot.offset, slot.warp_stride))).collect(),
        needless: barriers.candidates().filter(|node| !kept.contains(node)).map(site).collect(),
        bytes: bytes.next_multiple_of(dynamic_align),
        ticket,
        align: slots.align.max(dynamic_align),
        waits: waits.min().unwrap_or(Level::Thread),
        lends_memory: facts
            .body
            .calls(Marker::Needs)
            .any(|(_, node)| node.constant(0) != Some(Feature::WarpProduct as u64)),
        open_stack: !facts.helpers.is_empty(),
        cooperative: facts.body.nodes.iter().chain(helpers()).any(is_grid_barrier),
    })
}

fn waits(node: &Node, repeats: bool) -> Level {
    match (node.marker, node.effect) {
        (Some(Marker::Barrier), _) => node.team(0),
        (Some(Marker::Allocate), _) if node.team(1) > Level::Block => node.team(1),
        (Some(Marker::Shuffle | Marker::Ballot), _) => Level::Warp,
        // It may be spinning until another thread writes.
        (_, Effect::Atomic(_)) if repeats && !node.value.users().is_empty() => Level::Grid,
        (None, Effect::Opaque) if node.kind == Kind::Call && node.value.callee().assembly().is_some() => {
            Level::Grid
        }
        _ => Level::Thread,
    }
}

fn too_large(facts: &Facts, slots: &Slots) -> Diagnostic {
    let title = format!(
        "this kernel needs {} bytes of shared memory, but no GPU has more than {MAX_SHARED_BYTES}",
        slots.bytes
    );
    let error = Diagnostic::new(Code::TooLarge, title)
        .help("use smaller tiles, and work through the data in more steps");
    slots.placed.iter().fold(error, |error, slot| {
        error.at(facts.body.nodes[slot.node].value, format!("{} bytes", slot.bytes))
    })
}
