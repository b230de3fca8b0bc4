//! Counting without merging: depth first, a block of positions at a time.

use super::descent::Bottom;
use super::host::LastPlies;
use super::leaf::Leaf;
use super::simd::{Block, FILL, KindCounts, TwoPlies};
use super::worker::Worker;
use crate::backend::{Audit, Metric, Stop, Watch};
use crate::frontier::WeightedPositions;

/// So many nodes for each thread keep all of them busy to the end.
const NODES_PER_THREAD: usize = 1024;
/// A walk this deep takes long enough to look for an interruption, and to report its nodes.
const SLOW_DEPTH: usize = 4;

pub struct Walk<'a> {
    pub audit: &'a Audit,
    pub watch: &'a Watch,
}

/// The first level that gives each of `threads` enough to do, or else the one `plies` from the end.
pub fn bottom(threads: usize, plies: u8) -> Bottom<'static> {
    Bottom::Size { positions: (threads * NODES_PER_THREAD) as u64, plies }
}

impl LastPlies for Walk<'_> {
    fn parcel_limit(&self, per_thread: usize) -> usize {
        2 * per_thread / NODES_PER_THREAD
    }

    fn finish(&self, worker: &mut Worker, batch: &WeightedPositions, remaining: u8) -> Result<f64, Stop> {
        let Worker { totals, leaf, generator, .. } = worker;
        let (positions, spare_blocks) = (batch.positions(), &mut generator.spare);
        let mut root = spare_blocks.pop().unwrap_or_default();
        let (metric, mut counts, mut first, mut unreported) = (totals.metric, Vec::new(), 0, 0.0);
        while first < positions.len() {
            // Positions that add to the same totals share a block, so that shallow subtrees fill the lanes.
            let paths = batch.paths(first);
            let peers = (first..positions.len()).take(FILL).take_while(|&index| batch.paths(index) == paths).count();
            root.fill(positions[first..first + peers].iter().copied());
            first += peers;
            // No thread lives to visit 2^64 nodes one by one, so these sums cannot wrap.
            counts.clear();
            counts.resize(metric.columns(remaining), 0);
            counts[0] = peers as u64;
            self.walk(&root, (metric, &mut counts[metric.width()..]), leaf, spare_blocks)?;
            totals.add(paths, remaining, &counts)?;
            if usize::from(remaining) < SLOW_DEPTH {
                unreported += counts[counts.len() - metric.width()] as f64;
            }
        }
        spare_blocks.push(root);
        Ok(unreported)
    }
}

impl Walk<'_> {
    /// Adds the plies below `block` to `counts`.
    fn walk(
        &self,
        block: &Block,
        (metric, counts): (Metric, &mut [u64]),
        leaf: &mut Leaf,
        spare: &mut Vec<Block>,
    ) -> Result<(), Stop> {
        let depth = counts.len() / metric.width();
        let Some((next_ply, deeper)) = counts.split_at_mut_checked(metric.width()) else { return Ok(()) };
        if metric == Metric::Kinds {
            for kinds in leaf.kinds(block, self.audit)?.chunks(KindCounts::MOST_TERMS) {
                let mut sum = KindCounts::default();
                kinds.iter().for_each(|&kinds| sum += kinds);
                next_ply.iter_mut().zip(sum.columns()).for_each(|(total, count)| *total += count);
            }
        } else if depth <= 2 {
            let TwoPlies { moves, replies } = leaf.count(block, self.audit)?;
            counts.iter_mut().zip([moves, replies]).for_each(|(total, nodes)| *total += nodes.iter().sum::<u64>());
            return Ok(());
        }
        let Some(last_nodes) = deeper.len().checked_sub(metric.width()) else { return Ok(()) };
        let mut children = spare.pop().unwrap_or_default();
        let mut next = 0;
        while next < block.len() {
            let before = deeper[last_nodes];
            next = leaf.kernels.expand(block, next, &mut children);
            if metric == Metric::Nodes {
                next_ply[0] += children.len() as u64;
            }
            self.walk(&children, (metric, deeper), leaf, spare)?;
            if depth == SLOW_DEPTH {
                self.watch.advance(0.0, (deeper[last_nodes] - before) as f64);
                self.watch.check()?;
            }
        }
        spare.push(children);
        Ok(())
    }
}
