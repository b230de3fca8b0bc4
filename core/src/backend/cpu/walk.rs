//! Counting without merging: depth first, a block of positions at a time.

use super::descent::Bottom;
use super::host::LastPlies;
use super::simd::{Block, FILL};
use super::worker::{Leaf, Worker};
use crate::backend::{Audit, Stop, Watch};
use crate::chess::MAX_DEPTH;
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
pub fn bottom(threads: usize, plies: u8) -> Bottom {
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
        let (mut first, mut unreported) = (0, 0.0);
        while first < positions.len() {
            // Positions that add to the same totals share a block, so that shallow subtrees fill the lanes.
            let paths = batch.paths(first);
            let peers = (first..positions.len()).take(FILL).take_while(|&index| batch.paths(index) == paths).count();
            root.fill(positions[first..first + peers].iter().copied());
            first += peers;
            // No thread lives to visit 2^64 nodes one by one, so these sums cannot wrap.
            let mut counts = [0; MAX_DEPTH as usize + 1];
            let counts = &mut counts[..=usize::from(remaining)];
            self.walk(&root, counts, leaf, spare_blocks)?;
            totals.add(paths, remaining, counts)?;
            if usize::from(remaining) < SLOW_DEPTH {
                unreported += counts[usize::from(remaining)] as f64;
            }
        }
        spare_blocks.push(root);
        Ok(unreported)
    }
}

impl Walk<'_> {
    /// Adds the nodes of `block` and of each ply below it to `counts`.
    fn walk(&self, block: &Block, counts: &mut [u64], leaf: &mut Leaf, spare: &mut Vec<Block>) -> Result<(), Stop> {
        counts[0] += block.len() as u64;
        let depth = counts.len() - 1;
        if depth <= 2 {
            let below = leaf.count(block, self.audit)?;
            counts[1..]
                .iter_mut()
                .zip([&below.moves, &below.replies])
                .for_each(|(total, nodes)| *total += nodes.iter().sum::<u64>());
            return Ok(());
        }
        let mut children = spare.pop().unwrap_or_default();
        let mut next = 0;
        while next < block.len() {
            let before = counts[depth];
            next = leaf.kernels.expand(block, next, &mut children);
            self.walk(&children, &mut counts[1..], leaf, spare)?;
            if depth == SLOW_DEPTH {
                self.watch.advance(0.0, (counts[depth] - before) as f64);
                self.watch.check()?;
            }
        }
        spare.push(children);
        Ok(())
    }
}
