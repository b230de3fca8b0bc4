//! Counts by tree and ply.

use crate::backend::{Counts, Metric, Stop, add_weighted};
use crate::chess::MAX_MOVES;
use crate::frontier::Paths;

/// The nodes of the three plies below one position, in fields of one word, so that one addition sums them all.
#[derive(Clone, Copy, Default)]
pub struct PlyCounts(u64);

impl PlyCounts {
    /// The width of the first field. The second is twice as wide, and the third has the rest.
    const BITS: u32 = MAX_MOVES.ilog2() + 1;

    pub const MOVES_AT: usize = Self::BITS as usize;
    pub const REPLIES_AT: usize = 3 * Self::MOVES_AT;

    /// What a child adds to its parent, from a word with its moves and replies in their places.
    #[inline(always)]
    pub fn of_child(word: u64) -> PlyCounts {
        PlyCounts(word | 1)
    }

    /// What a child with these `moves` and `replies` adds to its parent.
    #[inline(always)]
    pub fn through_child(moves: u64, replies: u64) -> PlyCounts {
        const { assert!(6 * Self::BITS <= u64::BITS) };
        PlyCounts(1 | moves << Self::BITS | replies << (3 * Self::BITS))
    }

    /// From ply 0, the position itself.
    #[inline(always)]
    pub fn by_ply(self) -> [u64; 4] {
        let low = |word: u64, bits: u32| word & ((1 << bits) - 1);
        [1, low(self.0, Self::BITS), low(self.0 >> Self::BITS, 2 * Self::BITS), self.0 >> (3 * Self::BITS)]
    }
}

impl std::ops::AddAssign for PlyCounts {
    #[inline(always)]
    fn add_assign(&mut self, child: PlyCounts) {
        self.0 += child.0;
    }
}

#[derive(Default)]
pub struct Totals {
    pub metric: Metric,
    depth: usize,
    /// The columns of each tree, one tree after another.
    nodes: Vec<u128>,
}

impl Totals {
    pub fn new(trees: usize, depth: u8, metric: Metric) -> Totals {
        Totals { metric, depth: depth.into(), nodes: vec![0; trees * metric.columns(depth)] }
    }

    /// Adds the `paths` through a position that is `remaining` plies from the end. `below` holds its
    /// own counts, from ply 0 on, as far as they are known.
    #[inline]
    pub fn add(&mut self, paths: &[Paths], remaining: u8, below: &[u64]) -> Result<(), Stop> {
        for &Paths { tree, count } in paths {
            let first = (tree as usize * (self.depth + 1) + self.depth - usize::from(remaining)) * self.metric.width();
            let mut plies = self.nodes[first..].iter_mut().zip(below);
            plies.try_for_each(|(total, &nodes)| add_weighted(total, count, nodes.into()))?;
        }
        Ok(())
    }

    /// Adds `parents`, which are three plies from the end, and says about how many nodes of the last ply that makes.
    #[inline]
    pub fn add_parents<'a>(&mut self, parents: impl Iterator<Item = (&'a [Paths], PlyCounts)>) -> Result<f64, Stop> {
        parents.map(|(paths, counts)| (paths, counts.by_ply())).try_fold(0.0, |last_ply, (paths, below)| {
            self.add(paths, 3, &below).map(|()| last_ply + roughly(paths) * below[3] as f64)
        })
    }

    /// Adds the last columns of a tree.
    pub fn add_last(&mut self, tree: usize, counts: &[u128]) -> Result<(), Stop> {
        let end = (tree + 1) * (self.depth + 1) * self.metric.width();
        let mut columns = self.nodes[end - counts.len()..end].iter_mut().zip(counts);
        columns.try_for_each(|(total, &count)| add_weighted(total, 1, count))
    }

    pub fn absorb(&mut self, other: &Totals) -> Result<(), Stop> {
        self.nodes.iter_mut().zip(&other.nodes).try_for_each(|(total, &nodes)| add_weighted(total, 1, nodes))
    }

    pub fn by_tree(&self) -> Vec<Counts> {
        self.nodes.chunks((self.depth + 1) * self.metric.width()).map(<[u128]>::to_vec).collect()
    }
}

/// The paths of all trees together, for the rate that is shown.
#[inline]
pub fn roughly(paths: &[Paths]) -> f64 {
    let sum = paths.iter().fold(0, |sum: u128, paths| sum.saturating_add(paths.count));
    // Only the narrower number is converted without a call.
    u64::try_from(sum).map_or_else(|_| sum as f64, |small| small as f64)
}
