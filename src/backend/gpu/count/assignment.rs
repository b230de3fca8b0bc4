//! What one device is given to count at a time.

use crate::backend::{Root, Stop};
use crate::frontier::{Distinct, Side};

/// Counts are passed up through so many plies at most, which is what a node has room for. The levels above those are
/// too small to matter.
pub const GATHERED_PLIES: u8 = 5;
/// The roots of each tree that are looked at for an overlap.
const TELLING_ROOTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The nodes at every ply.
    Nodes,
    /// The kinds of move at the last ply.
    Kinds,
}

/// Trees of one depth, which is at least 1.
pub struct Assignment<'a> {
    pub metric: Metric,
    pub depth: u8,
    /// The roots of each tree.
    pub trees: Vec<&'a [Root]>,
    /// Whether the last levels hold a position once, however many trees have it. Only for nodes, from depth 3 on.
    pub merges_trees: bool,
    /// Of the watch's step.
    pub share: f64,
}

impl<'a> Assignment<'a> {
    /// All of the watch's step.
    pub fn of_one(metric: Metric, depth: u8, roots: &'a [Root]) -> Assignment<'a> {
        Assignment { metric, depth, trees: vec![roots], merges_trees: false, share: 1.0 }
    }

    /// The ply of the level that the last kernel reads.
    pub fn last_ply(&self) -> u8 {
        self.depth.saturating_sub(if self.metric == Metric::Nodes { 2 } else { 1 })
    }

    /// The last ply whose nodes belong to one tree each.
    pub fn last_ply_apart(&self) -> u8 {
        if self.merges_trees { self.depth.saturating_sub(GATHERED_PLIES) } else { self.last_ply() }
    }

    /// Whether the level at `ply` is merged across trees, and so passes its counts up.
    pub fn is_common(&self, ply: u8) -> bool {
        ply > self.last_ply_apart()
    }

    /// Whether two paths can meet at `ply`: from one root, that takes three plies.
    pub fn transposes_at(&self, ply: u8) -> bool {
        ply >= 3 || self.is_common(ply) || self.trees.iter().any(|roots| roots.len() > 1)
    }
}

/// Whether enough of `trees` may meet to repay passing counts up. Those of a divide, or of a stored level, have roots
/// in which one player's pieces stand alike; those of most suites do not.
pub fn overlap(trees: &[&[Root]]) -> bool {
    let (mut sides, mut overlapping) = (Distinct::default(), 0);
    for roots in trees {
        let known = sides.keys().len();
        let own = roots.iter().take(TELLING_ROOTS).flat_map(|root| <[Side; 2]>::from(Side::both(&root.position)));
        overlapping += usize::from(own.map(|side| sides.number(side)).min().is_some_and(|lowest| lowest < known));
    }
    overlapping > trees.len() / 4
}

pub fn paths(roots: &[Root]) -> Result<u128, Stop> {
    roots.iter().try_fold(0, |sum: u128, root| sum.checked_add(root.weight)).ok_or(Stop::Overflow)
}
