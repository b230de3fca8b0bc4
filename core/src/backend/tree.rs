//! The unit of counting.

use super::Stop;
use crate::chess::Position;
use crate::frontier::Packed;

/// A position, and the number of paths that lead to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub position: Packed,
    pub weight: u128,
}

/// One total to be counted: all paths of up to `depth` plies from any of the roots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub roots: Vec<Root>,
    pub depth: u8,
}

impl Tree {
    pub fn of(position: &Position, depth: u8) -> Tree {
        Tree { roots: vec![Root { position: position.into(), weight: 1 }], depth }
    }

    /// A rough guess at the nodes of the last ply, from the first root's moves and replies.
    pub fn estimated_nodes(&self) -> f64 {
        let Some(root) = self.roots.first().map(|root| root.position.unpack()) else { return 0.0 };
        // A side in check has few moves for one ply only, so neither side is taken to have fewer.
        const FEWEST: u32 = 8;
        let moves = root.count_legal_moves().max(FEWEST);
        let replies = root.after_pass().map_or(30, |passed| passed.count_legal_moves().max(FEWEST));
        self.roots.len() as f64 * f64::from(moves * replies).powf(f64::from(self.depth) / 2.0)
    }
}

/// Adds `weight × nodes` to `total`, and never wraps.
#[inline]
pub fn add_weighted(total: &mut u128, weight: u128, nodes: u128) -> Result<(), Stop> {
    match weight.checked_mul(nodes).and_then(|product| total.checked_add(product)) {
        Some(sum) => {
            *total = sum;
            Ok(())
        }
        None => Err(Stop::Overflow),
    }
}
