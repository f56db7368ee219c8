//! Needs a body. Gives its control flow without the paths that only panic, and where the paths
//! that leave each block meet again.

use super::Body;
use crate::llvm::Kind;
use petgraph::algo::{dominators, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use warpsafe_abi::marker::Marker;

pub struct Flow {
    pub successors: Vec<Vec<usize>>,
    /// The immediate post-dominator, or `None` if the paths never meet.
    pub meeting: Vec<Option<usize>>,
    pub in_loop: Vec<bool>,
}

impl Flow {
    pub fn new(body: &Body) -> Self {
        let (doomed, exit) = (doomed(body), body.blocks.len());
        let live = |block: &super::body::Block| {
            block.successors.iter().copied().filter(|&next| !doomed[next]).collect()
        };
        let successors: Vec<Vec<usize>> = body.blocks.iter().map(live).collect();

        let mut reversed = DiGraph::<(), (), usize>::default();
        (0..=exit).for_each(|_| _ = reversed.add_node(()));
        for (block, successors) in successors.iter().enumerate() {
            reversed.extend_with_edges(successors.iter().map(|&next| (next, block)));
        }
        let mut in_loop = vec![false; exit + 1];
        for component in kosaraju_scc(&reversed) {
            let mut members: Vec<usize> =
                component.iter().map(|node| node.index()).filter(|&b| b != exit).collect();
            members.sort_unstable();
            let targets = || members.iter().flat_map(|&block| &successors[block]);
            let is_loop = targets().any(|next| members.binary_search(next).is_ok());
            members.iter().for_each(|&block| in_loop[block] = is_loop);
            // A return, or an endless loop: either way a thread there meets no other.
            if targets().all(|next| members.binary_search(next).is_ok()) {
                reversed.extend_with_edges(members.last().map(|&last| (exit, last)));
            }
        }

        let post_dominators = dominators::simple_fast(&reversed, NodeIndex::new(exit));
        let meeting =
            |block| post_dominators.immediate_dominator(NodeIndex::new(block)).map(NodeIndex::index);
        Self {
            meeting: (0..exit).map(|block| meeting(block).filter(|&b| b != exit)).collect(),
            successors,
            in_loop,
        }
    }
}

/// The blocks from which every path ends the launch, passing no collective and no loop.
fn doomed(body: &Body) -> Vec<bool> {
    let mut doomed = vec![false; body.blocks.len()];
    for (number, block) in body.blocks.iter().enumerate().rev() {
        let ends = match &block.successors[..] {
            [] => body.nodes[body.terminator(number)].kind == Kind::Unreachable,
            successors => successors.iter().all(|&next| doomed[next]),
        };
        doomed[number] =
            ends && body.nodes[block.nodes.clone()].iter().all(|node| node.marker != Some(Marker::Agree));
    }
    doomed
}
