//! Needs a body. Gives its control flow without the paths that only panic, and where the paths
//! that leave each block meet again.

use super::{Body, Effect, Node};
use crate::llvm::Kind;
use petgraph::algo::{dominators, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;
use warpsafe_abi::marker::Marker;

pub struct Flow {
    pub successors: Vec<Vec<usize>>,
    /// The immediate post-dominator, or `None` if the paths never meet.
    pub meeting: Vec<Option<usize>>,
    pub in_loop: Vec<bool>,
}

type Graph = DiGraph<(), (), usize>;

impl Flow {
    pub fn new(body: &Body) -> Self {
        let (doomed, blocks) = (doomed(body), body.blocks.len());
        let live = |block: usize| {
            body.blocks[block].successors.iter().copied().filter(|&next| !doomed[next]).collect()
        };
        let successors: Vec<Vec<usize>> = (0..blocks).map(live).collect();

        // Nodes from `exit` on are not blocks. Node `exit + 1 + b` stands for "back at block `b`".
        let (exit, mut in_loop, mut edges) = (blocks, vec![false; blocks], Vec::new());
        for members in components(&successors) {
            let is_member = |block: &usize| members.binary_search(block).is_ok();
            let (head, targets) = (members[0], || members.iter().flat_map(|&block| &successors[block]));
            let (is_loop, is_closed) = (targets().any(is_member), targets().all(is_member));
            for &block in &members {
                in_loop[block] = is_loop;
                // In a loop with no way out, each round is as good as an end.
                let target = |next: usize| if is_closed && next == head { exit + 1 + head } else { next };
                edges.extend(successors[block].iter().map(|&next| (target(next), block)));
                if is_loop && !is_closed && can_spin_forever(body, &successors, block, &is_member) {
                    edges.push((exit, block));
                }
            }
            edges.extend(is_closed.then_some((exit, if is_loop { exit + 1 + head } else { head })));
        }

        let post_dominators = dominators::simple_fast(&graph(2 * blocks + 1, edges), NodeIndex::new(exit));
        let meeting = |block| match post_dominators.immediate_dominator(NodeIndex::new(block))?.index() {
            node if node < exit => Some(node),
            node => node.checked_sub(exit + 1),
        };
        Self { meeting: (0..blocks).map(meeting).collect(), successors, in_loop }
    }
}

fn graph(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    let mut graph = Graph::default();
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges);
    graph
}

/// Each outermost loop, and each other block alone, with its blocks in order.
fn components(successors: &[Vec<usize>]) -> impl Iterator<Item = Vec<usize>> {
    let edges =
        successors.iter().enumerate().flat_map(|(block, all)| all.iter().map(move |&next| (block, next)));
    kosaraju_scc(&graph(successors.len(), edges)).into_iter().map(|component| {
        let mut members: Vec<usize> = component.into_iter().map(NodeIndex::index).collect();
        members.sort_unstable();
        members
    })
}

/// Whether `block` always branches the same way, and one of its ways never leaves the loop.
fn can_spin_forever(
    body: &Body,
    successors: &[Vec<usize>],
    block: usize,
    in_loop: &impl Fn(&usize) -> bool,
) -> bool {
    let never_leaves = |&start: &usize| {
        let (mut seen, mut pending) = (FxHashSet::from_iter([block]), vec![start]);
        while let Some(next) = pending.pop() {
            if !in_loop(&next) {
                return false;
            }
            if seen.insert(next) {
                pending.extend(&successors[next]);
            }
        }
        true
    };
    const MAX_DEPTH: u32 = 8;
    successors[block].len() > 1
        && is_invariant(body, &body.nodes[body.terminator(block)], in_loop, MAX_DEPTH)
        && successors[block].iter().any(never_leaves)
}

fn is_invariant(body: &Body, node: &Node, in_loop: &impl Fn(&usize) -> bool, depth: u32) -> bool {
    let is_pure = match (node.kind, node.marker, node.effect) {
        _ if !in_loop(&node.block) => return true,
        (
            _,
            Some(
                Marker::Thread
                | Marker::Warp
                | Marker::Group
                | Marker::Block
                | Marker::Cluster
                | Marker::Blocks,
            ),
            _,
        ) => true,
        (Kind::Phi | Kind::Call, ..) => false,
        (.., Effect::Read(place)) => place.base == Some(0),
        (.., effect) => matches!(effect, Effect::None),
    };
    let is_fixed = |&operand: &usize| is_invariant(body, &body.nodes[operand], in_loop, depth - 1);
    is_pure && depth > 0 && node.operands.iter().flatten().all(is_fixed)
}

/// The blocks from which every path ends the launch, passing no collective, loop or recursion.
fn doomed(body: &Body) -> Vec<bool> {
    let mut doomed = vec![false; body.blocks.len()];
    let may_wait = |node: &Node| match (node.marker, node.effect) {
        (None, Effect::Opaque) => {
            node.kind == Kind::Call
                && node.value.callee().is_function()
                && node.value.callee().has_attribute("noreturn")
        }
        (marker, _) => marker == Some(Marker::Agree),
    };
    for (number, block) in body.blocks.iter().enumerate().rev() {
        let ends = match &block.successors[..] {
            [] => body.nodes[body.terminator(number)].kind == Kind::Unreachable,
            successors => successors.iter().all(|&next| doomed[next]),
        };
        doomed[number] = ends && !body.nodes[block.nodes.clone()].iter().any(may_wait);
    }
    doomed
}
