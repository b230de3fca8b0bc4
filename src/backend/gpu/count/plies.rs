//! What becomes of each ply of an order on the device.

use plyforge_core::backend::Metric;

use crate::backend::device::Order;

/// Counts are passed up through so many plies at most, which is what a node has room for. The levels above those are
/// too small to matter.
const GATHERED_PLIES: u8 = 5;

#[derive(Clone, Copy)]
pub struct Plies {
    /// That of the level that the last kernel reads.
    pub last: u8,
    /// The last whose nodes belong to one tree each.
    pub last_apart: u8,
    /// The first that is merged.
    first_merged: u8,
}

impl Plies {
    pub fn of(order: Order, trees: usize, roots: usize) -> Plies {
        let is_nodes = order.metric == Metric::Nodes;
        let last = order.depth.saturating_sub(if is_nodes { 2 } else { 1 });
        let merges_trees = is_nodes && order.merge && order.trees_overlap && trees > 1;
        let last_apart = if merges_trees { order.depth.saturating_sub(GATHERED_PLIES) } else { last };
        // Two paths from one root take three plies to meet.
        let meeting = if roots > trees { 1 } else { 3.min(last_apart + 1) };
        Plies { last, last_apart, first_merged: if order.merge { meeting } else { u8::MAX } }
    }

    /// Whether the level at `ply` holds a position once, however many trees have it, and so passes its counts up.
    pub fn is_common(self, ply: u8) -> bool {
        ply > self.last_apart
    }

    pub fn is_merged(self, ply: u8) -> bool {
        ply >= self.first_merged
    }
}
