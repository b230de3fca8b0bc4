//! What the host keeps of a count, so that a device that fails loses only the work in flight.

use std::sync::Arc;

use super::assignment::Assignment;
use super::layout::{LIMB_BITS, LIMBS, Label, Total};
use crate::frontier::Packed;

/// Nodes of one ply, below which nothing has been counted.
#[derive(Clone)]
pub struct HostLevel {
    pub ply: u8,
    /// Whether the totals hold these nodes and their moves already.
    pub is_measured: bool,
    /// Only the last `left` of them are meant.
    pub nodes: Arc<Vec<(Packed, Label)>>,
    pub left: usize,
    pub share: f64,
}

impl HostLevel {
    /// Takes up to `most` nodes, and their share.
    pub fn take(&mut self, most: usize) -> (&[(Packed, Label)], f64) {
        let (first, count) = (self.nodes.len() - self.left, most.min(self.left));
        let share = self.share * count as f64 / self.left as f64;
        (self.left, self.share) = (self.left - count, self.share - share);
        (&self.nodes[first..first + count], share)
    }
}

#[derive(Clone, Default)]
pub struct Checkpoint {
    /// Empty at the start.
    pub totals: Vec<Total>,
    /// The deepest last.
    pub levels: Vec<HostLevel>,
    /// The share and the nodes of the last ply that `totals` stand for.
    pub done: f64,
    pub nodes: f64,
}

impl Checkpoint {
    /// Nothing is counted. There is a node for each limb of each root's weight.
    pub fn start(piece: &Assignment) -> Checkpoint {
        let roots = (0u32..).zip(&piece.trees).flat_map(|(tree, roots)| roots.iter().map(move |root| (tree, root)));
        let limbs = roots.flat_map(|(tree, root)| {
            let label =
                move |limb| Label { tag: tree << LIMB_BITS | limb, weight: (root.weight >> (32 * limb)) as u32 };
            (0..LIMBS as u32).map(move |limb| (root.position, label(limb)))
        });
        let nodes: Vec<_> = limbs.filter(|(_, label)| label.weight != 0).collect();
        let level =
            HostLevel { ply: 0, is_measured: false, left: nodes.len(), nodes: nodes.into(), share: piece.share };
        Checkpoint { levels: vec![level], ..Checkpoint::default() }
    }
}
