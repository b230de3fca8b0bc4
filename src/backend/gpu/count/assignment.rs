//! What one device is given to count at a time.

use crate::backend::{Root, Stop};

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
    /// Of the watch's step.
    pub share: f64,
}

impl Assignment<'_> {
    /// The ply of the level that the last kernel reads.
    pub fn last_ply(&self) -> u8 {
        self.depth.saturating_sub(if self.metric == Metric::Nodes { 2 } else { 1 })
    }

    /// Whether two paths of a tree can meet at `ply`: from one root, that takes three plies.
    pub fn transposes_at(&self, ply: u8) -> bool {
        ply >= 3 || self.trees.iter().any(|roots| roots.len() > 1)
    }
}

pub fn paths(roots: &[Root]) -> Result<u128, Stop> {
    roots.iter().try_fold(0, |sum: u128, root| sum.checked_add(root.weight)).ok_or(Stop::Overflow)
}
