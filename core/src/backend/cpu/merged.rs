//! The last three plies, with the first of them merged.
//!
//! That ply is by far the largest one to be merged, so it is never stored: the children of one
//! group are numbered in a table that fits the cache, and each distinct one is counted once. The
//! results belong to positions, not to trees, so trees that overlap share the work.

use super::descent::LastPlies;
use super::expander::for_each_block_of_children;
use super::simd::FILL;
use super::worker::{Memo, Worker};
use crate::backend::{Audit, Stop};
use crate::frontier::LevelEntry;

pub const PLIES: u8 = 3;

/// Small groups are taken together up to this many nodes, to fill the vectors.
const MIN_NODES: usize = 128;
/// A guess, for sizing the table.
const CHILDREN_PER_NODE: usize = 32;
/// One in so many stretches offers the cross-check all three plies, which also checks the merging.
const DEEP_SAMPLE_ODDS: usize = 16;
/// Three plies take the reference milliseconds, so a short run cannot afford them.
const DEEP_SAMPLE_AFTER_SECONDS: f64 = 0.02;

pub struct Merged<'a> {
    pub audit: &'a Audit,
    /// About how many children are numbered at once.
    pub limit: usize,
}

impl LastPlies for Merged<'_> {
    fn levels_to_go(&self, remaining: u8, _: usize) -> u8 {
        remaining - PLIES
    }

    fn finish(&self, worker: &mut Worker, _: u8) -> Result<f64, Stop> {
        let nodes = std::mem::take(&mut worker.nodes);
        let mut last_ply = 0.0;
        let mut rest = &nodes[..];
        while !rest.is_empty() {
            let (stretch, after) = rest.split_at(self.stretch(rest));
            self.count_parents(stretch, worker)?;
            for (node, &parent) in stretch.iter().zip(&worker.memo.parent_of_node) {
                let counts = &worker.memo.parent_counts[parent as usize];
                worker.totals.add(node, PLIES, counts)?;
                last_ply += node.weight as f64 * counts[3] as f64;
            }
            rest = after;
        }
        worker.nodes = nodes;
        Ok(last_ply)
    }
}

impl Merged<'_> {
    /// How many of `nodes` to take at once: whole groups, unless one is too large for the table.
    fn stretch(&self, nodes: &[LevelEntry]) -> usize {
        let nodes = &nodes[..nodes.len().min(self.limit / 8)];
        let Some(last) = nodes.get(MIN_NODES) else { return nodes.len() };
        let group = { last.position }.group();
        MIN_NODES + nodes[MIN_NODES..].iter().take_while(|node| { node.position }.group() == group).count()
    }

    fn count_parents(&self, nodes: &[LevelEntry], worker: &mut Worker) -> Result<(), Stop> {
        let Worker { memo, leaf, spare_blocks, .. } = worker;
        let Memo { parents, parent_of_node, children, moves, child_counts, parent_counts } = memo;
        let offers_deep_sample = leaf.rng.one_in(DEEP_SAMPLE_ODDS)
            && self.audit.seconds() > DEEP_SAMPLE_AFTER_SECONDS
            && self.audit.is_due();

        parents.reset(nodes.len());
        parent_of_node.clear();
        parent_of_node.extend(nodes.iter().map(|node| parents.number(node.position) as u32));

        children.reset(parents.keys().len() * CHILDREN_PER_NODE);
        moves.clear();
        for_each_block_of_children(&*leaf.kernels, parents.keys().iter().copied(), spare_blocks, |block, first| {
            moves.extend(block.iter().map(|(child, parent)| ((first + parent) as u32, children.number(child) as u32)));
            Ok(())
        })?;

        child_counts.clear();
        let mut block = spare_blocks.pop().unwrap_or_default();
        for positions in children.keys().chunks(FILL) {
            block.fill(positions.iter().copied());
            let counts = leaf.count(&block, self.audit)?;
            child_counts.extend(
                counts.moves.iter().zip(&counts.replies).map(|(&moves, &replies)| (moves as u32, replies as u32)),
            );
        }
        spare_blocks.push(block);

        parent_counts.clear();
        parent_counts.resize(parents.keys().len(), [1, 0, 0, 0]);
        for &(parent, child) in &*moves {
            let (counts, (moves, replies)) = (&mut parent_counts[parent as usize], child_counts[child as usize]);
            counts[1] += 1;
            counts[2] += u64::from(moves);
            counts[3] += u64::from(replies);
        }

        if offers_deep_sample {
            let parent = leaf.rng.below(parent_counts.len());
            self.audit.check(&parents.keys()[parent], PLIES, parent_counts[parent][3].into())?;
        }
        Ok(())
    }
}
