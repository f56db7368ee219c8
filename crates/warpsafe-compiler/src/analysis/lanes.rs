//! Needs the levels of a node's operands. Sees when the node drops the five bits in which the lanes
//! of a warp differ, as `thread / 32` and `thread < 64` do, so that the whole warp agrees on it.

use super::{Body, Cause, Node};
use crate::llvm::{Bitwise, Kind};
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{Level, WARP_THREADS};

const LANES: u64 = WARP_THREADS as u64;
const MAX_DEPTH: u32 = 8;

pub struct Lanes<'a> {
    pub body: &'a Body,
    pub values: &'a [Cause],
}

impl Lanes<'_> {
    pub fn are_dropped_by(&self, node: &Node) -> bool {
        let drops = |constant: u64| match node.kind {
            Kind::Bitwise(Bitwise::ShiftRight) => constant >= LANES.ilog2().into(),
            Kind::Bitwise(Bitwise::And) | Kind::Divide => constant.is_multiple_of(LANES),
            _ => node.value.splits_at(constant).is_some_and(|edge| edge.is_multiple_of(LANES)),
        };
        matches!(node.kind, Kind::Bitwise(Bitwise::ShiftRight | Bitwise::And) | Kind::Divide | Kind::Compare)
            && node.constant(1).is_some_and(drops)
            // In a narrower integer, the sign would be one of the lane bits.
            && node.value.operand(0).ty().integer_bits() >= Some(8)
            && self.differ_only_in_lane_bits(node.operands[0], MAX_DEPTH)
    }

    fn differ_only_in_lane_bits(&self, value: Option<usize>, depth: u32) -> bool {
        let Some(index) = value.filter(|&index| self.values[index].level == Level::Thread) else {
            return true;
        };
        let node = &self.body.nodes[index];
        let holds =
            |position: usize| depth > 0 && self.differ_only_in_lane_bits(node.operands[position], depth - 1);
        match node.kind {
            Kind::Bitwise(Bitwise::Resize) => holds(0),
            Kind::Bitwise(Bitwise::And | Bitwise::Or | Bitwise::Xor) => holds(0) && holds(1),
            // Nothing carries out of the lane bits.
            Kind::Add => {
                holds(0) && holds(1) && (0..2).any(|position| self.is_whole_warps(node, position, depth))
            }
            _ => node.marker == Some(Marker::Thread),
        }
    }

    /// Whether an operand of `user` is a multiple of 32.
    fn is_whole_warps(&self, user: &Node, position: usize, depth: u32) -> bool {
        let Some(index) = user.operands[position] else {
            return user.constant(position).is_some_and(|constant| constant.is_multiple_of(LANES));
        };
        let node = &self.body.nodes[index];
        let holds = |position: usize| depth > 0 && self.is_whole_warps(node, position, depth - 1);
        match node.kind {
            Kind::Bitwise(Bitwise::ShiftLeft) => {
                node.constant(1).is_some_and(|by| by >= LANES.ilog2().into())
            }
            Kind::Bitwise(Bitwise::Resize) => holds(0),
            Kind::Multiply | Kind::Bitwise(Bitwise::And) => holds(0) || holds(1),
            Kind::Add | Kind::Bitwise(Bitwise::Or | Bitwise::Xor) => holds(0) && holds(1),
            _ => false,
        }
    }
}
