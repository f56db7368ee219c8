//! Needs a function. Gives its reachable instructions as a numbered list, in reverse post-order,
//! each with what it does to memory.

use crate::llvm::{self, Kind, Module, Position, Value};
use crate::prepare::{OWN_ASSEMBLY, PLAIN_FORMATS};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{Level, symbol};

pub struct Body {
    /// Node 0 is the pointer to the kernel's arguments.
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub nodes: Range<usize>,
    pub successors: Vec<usize>,
    pub predecessors: Vec<usize>,
}

pub struct Loop {
    pub head: usize,
    /// The branches back to the head.
    pub latches: Vec<Value>,
    pub members: FxHashSet<usize>,
    /// The sums and offsets by which a phi of the head moves on.
    pub counters: Vec<Value>,
}

impl Loop {
    pub fn is_around(&self, other: &Self) -> bool {
        self.head != other.head && self.members.contains(&other.head)
    }
}

pub struct Node {
    pub value: Value,
    pub kind: Kind,
    pub block: usize,
    pub marker: Option<Marker>,
    /// `None` for constants.
    pub operands: Vec<Option<usize>>,
    /// For a phi, the block that each operand comes from, if that is reachable.
    pub incoming: Vec<Option<usize>>,
    pub effect: Effect,
    /// The variable whose life starts or ends here, so that its contents are forgotten.
    pub forgets: Option<usize>,
    /// It prints, and runs none of the user's code, which could change a `Cell`.
    pub only_reads: bool,
}

/// Bytes of memory. `offset` counts from `base`, which is `pointer` without its known steps.
#[derive(Clone, Copy)]
pub struct Place {
    pub pointer: Option<usize>,
    pub base: Option<usize>,
    pub offset: u64,
    pub len: Option<u64>,
    /// If not, the access is to some of those bytes.
    pub is_exact: bool,
}

#[derive(Clone, Copy)]
pub enum Effect {
    None,
    Read(Place),
    /// Of a value, or of one byte repeated.
    Write(Place, Option<usize>),
    Copy {
        to: Place,
        from: Place,
    },
    /// An atomic or volatile access, whose result other threads can change.
    Atomic(Place),
    /// It may do anything to the memory that its operands reach.
    Opaque,
}

impl Node {
    /// A constant argument of a marker.
    pub fn constant(&self, index: usize) -> Option<u64> {
        self.value.operand(index).integer()
    }

    /// A team that is an argument of a marker. Only a merged call could have one that is not constant.
    pub fn team(&self, index: usize) -> Level {
        self.constant(index).and_then(Level::from_code).unwrap_or(Level::Grid)
    }
}

impl Body {
    pub fn new(module: &Module, function: Value) -> Self {
        let order = reverse_post_order(function);
        let block_numbers: FxHashMap<llvm::Block, usize> = order.iter().copied().zip(0..).collect();
        let mut values = vec![(function.parameters().pop().unwrap_or(function), 0)];
        let mut blocks = Vec::new();
        for (number, block) in order.iter().enumerate() {
            let start = values.len();
            values.extend(block.instructions().into_iter().map(|value| (value, number)));
            let mut successors: Vec<usize> =
                block.successors().iter().map(|next| block_numbers[next]).collect();
            successors.sort_unstable();
            successors.dedup();
            blocks.push(Block { nodes: start..values.len(), successors, predecessors: Vec::new() });
        }
        for number in 0..blocks.len() {
            blocks[number]
                .successors
                .clone()
                .into_iter()
                .for_each(|next| blocks[next].predecessors.push(number));
        }

        let markers = Marker::ALL.iter().filter_map(|&m| Some((module.function(m.symbol())?, m))).collect();
        let numbers = values.iter().map(|&(value, _)| value).zip(0..).collect();
        let plain_print = module.function(symbol!(print)).filter(|print| print.has_attribute(PLAIN_FORMATS));
        let reader = Reader { module, numbers, markers, block_numbers, plain_print };
        Self { nodes: values.iter().map(|&(value, block)| reader.node(value, block)).collect(), blocks }
    }

    /// The calls to `marker`, with their numbers.
    pub fn calls(&self, marker: Marker) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(move |(_, node)| node.marker == Some(marker))
    }

    /// A loop comes before those inside it.
    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        (0..self.blocks.len()).filter_map(|head| {
            let mut pending: Vec<usize> =
                self.blocks[head].predecessors.iter().copied().filter(|&from| from >= head).collect();
            let latches = Vec::from_iter(pending.iter().map(|&from| self.nodes[self.terminator(from)].value));
            let mut members = FxHashSet::from_iter([head]);
            while let Some(member) = pending.pop() {
                if members.insert(member) {
                    pending.extend(&self.blocks[member].predecessors);
                }
            }
            let latch = latches.first()?.block();
            let counters = self.block(head).phis().into_iter().filter_map(|phi| {
                let next = phi.incoming_from(latch);
                (matches!(next.kind(), Kind::Add | Kind::Offset) && next.operands().contains(&phi))
                    .then_some(next)
            });
            Some(Loop { head, counters: counters.collect(), latches, members })
        })
    }

    pub fn block(&self, number: usize) -> llvm::Block {
        self.nodes[self.terminator(number)].value.block()
    }

    pub fn terminator(&self, block: usize) -> usize {
        self.blocks[block].nodes.end - 1
    }
}

fn reverse_post_order(function: Value) -> Vec<llvm::Block> {
    let blocks = function.blocks();
    let numbers: FxHashMap<llvm::Block, u32> = blocks.iter().copied().zip(0..).collect();
    let mut graph = DiGraph::<(), ()>::new();
    blocks.iter().for_each(|_| _ = graph.add_node(()));
    for block in &blocks {
        graph.extend_with_edges(block.successors().iter().map(|next| (numbers[block], numbers[next])));
    }
    let post_order: Vec<NodeIndex> = DfsPostOrder::new(&graph, NodeIndex::new(0)).iter(&graph).collect();
    post_order.into_iter().rev().map(|node| blocks[node.index()]).collect()
}

struct Reader<'a> {
    module: &'a Module<'a>,
    numbers: FxHashMap<Value, usize>,
    markers: FxHashMap<Value, Marker>,
    block_numbers: FxHashMap<llvm::Block, usize>,
    plain_print: Option<Value>,
}

impl Reader<'_> {
    fn number(&self, value: Value) -> Option<usize> {
        self.numbers.get(&value).copied()
    }

    fn node(&self, value: Value, block: usize) -> Node {
        let kind = value.kind();
        let operands = if kind == Kind::NotAnInstruction { Vec::new() } else { value.operands() };
        let phi_operands = if kind == Kind::Phi { operands.len() } else { 0 };
        let marker = if kind == Kind::Call { self.markers.get(&value.callee()).copied() } else { None };
        let is_lifetime =
            kind == Kind::Call && marker.is_none() && value.callee().name().starts_with("llvm.lifetime.");
        Node {
            incoming: (0..phi_operands)
                .map(|i| self.block_numbers.get(&value.incoming_block(i)).copied())
                .collect(),
            only_reads: kind == Kind::Call && Some(value.callee()) == self.plain_print,
            forgets: is_lifetime.then(|| self.number(value.arguments().pop()?)).flatten(),
            effect: self.effect(value, kind, marker, &operands),
            operands: operands.into_iter().map(|operand| self.number(operand)).collect(),
            value,
            kind,
            block,
            marker,
        }
    }

    fn effect(&self, value: Value, kind: Kind, marker: Option<Marker>, operands: &[Value]) -> Effect {
        let sized = |pointer: Value, like: Value| self.place(pointer, Some(self.module.size_of(like.ty())));
        let is_plain = || !value.is_atomic() && !value.is_volatile();
        match (kind, marker) {
            (Kind::Load, _) if is_plain() => Effect::Read(sized(operands[0], value)),
            (Kind::Load, _) => Effect::Atomic(sized(operands[0], value)),
            (Kind::Store, _) if is_plain() => {
                Effect::Write(sized(operands[1], operands[0]), self.number(operands[0]))
            }
            (Kind::Store, _) => Effect::Atomic(sized(operands[1], operands[0])),
            (Kind::Atomic, _) | (_, Some(Marker::AddF32 | Marker::AddF64)) => {
                Effect::Atomic(sized(operands[0], operands[1]))
            }
            (Kind::Fence, _) | (_, Some(Marker::Raw)) => Effect::Opaque,
            (Kind::Call, None) => self.effect_of_call(value, operands),
            _ => Effect::None,
        }
    }

    fn effect_of_call(&self, call: Value, operands: &[Value]) -> Effect {
        let (name, span) =
            (call.callee().name(), |index: usize| self.place(operands[index], operands[2].integer()));
        let is_pure_ptx = call.has_attribute(OWN_ASSEMBLY)
            && call.number_attribute(Position::Function, "memory") == Some(0);
        match name.strip_prefix("llvm.").and_then(|name| name.split('.').next()) {
            Some("memcpy" | "memmove") => Effect::Copy { to: span(0), from: span(1) },
            Some("memset") => Effect::Write(span(0), self.number(operands[1])),
            Some(_) => Effect::None,
            None if is_pure_ptx => Effect::None,
            None => Effect::Opaque,
        }
    }

    fn place(&self, pointer: Value, len: Option<u64>) -> Place {
        let mut place = Place { pointer: self.number(pointer), base: None, offset: 0, len, is_exact: true };
        let mut base = pointer;
        while let Some((from, element, count)) = base.step() {
            let stride = self.module.stride_of(element);
            if let Some(count) = count.integer() {
                place.offset = place.offset.wrapping_add(count.wrapping_mul(stride));
            } else if let Some(bound) = base.checked_bound(count) {
                // An index into an array reaches only that array, and not the fields beside it.
                place.len =
                    place.len.and_then(|len| bound.checked_sub(1)?.checked_mul(stride)?.checked_add(len));
                place.is_exact = false;
            } else {
                break;
            }
            base = from;
        }
        Place { base: self.number(base), ..place }
    }
}
