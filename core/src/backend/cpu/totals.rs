//! Node counts by tree and ply.

use crate::backend::{Counts, Stop, add_weighted};
use crate::frontier::Paths;

#[derive(Default)]
pub struct Totals {
    depth: usize,
    nodes: Vec<u128>,
}

impl Totals {
    pub fn new(trees: usize, depth: u8) -> Totals {
        let depth = usize::from(depth);
        Totals { depth, nodes: vec![0; trees * (depth + 1)] }
    }

    /// Adds the `paths` through a position that is `remaining` plies from the end. `below` holds its
    /// own counts, from ply 0 on, as far as they are known.
    #[inline]
    pub fn add(&mut self, paths: &[Paths], remaining: u8, below: &[u64]) -> Result<(), Stop> {
        for &Paths { tree, count } in paths {
            let first = tree as usize * (self.depth + 1) + self.depth - usize::from(remaining);
            let mut plies = self.nodes[first..].iter_mut().zip(below);
            plies.try_for_each(|(total, &nodes)| add_weighted(total, count, nodes.into()))?;
        }
        Ok(())
    }

    pub fn absorb(&mut self, other: &Totals) -> Result<(), Stop> {
        self.nodes.iter_mut().zip(&other.nodes).try_for_each(|(total, &nodes)| add_weighted(total, 1, nodes))
    }

    pub fn by_tree(&self) -> Vec<Counts> {
        self.nodes.chunks(self.depth + 1).map(<[u128]>::to_vec).collect()
    }
}

/// The paths of all trees together, for the rate that is shown.
#[inline]
pub fn roughly(paths: &[Paths]) -> f64 {
    paths.iter().fold(0, |sum: u128, paths| sum.saturating_add(paths.count)) as f64
}
