//! The last three plies, with the first of them merged.
//!
//! That ply is by far the largest one to be merged, so it is never stored: the children of one
//! group are numbered in a table, and each distinct one is counted once. The results belong to
//! positions, not to trees, so trees that overlap share the work.

use super::host::LastPlies;
use super::simd::{FILL, TwoPlies};
use super::totals::PlyCounts;
use super::worker::Worker;
use crate::backend::{Audit, Stop};
use crate::frontier::{Children, Generator, Packed, WeightedPositions};

/// The host's last level is this far from the end. No later ply is merged across groups.
pub const PLIES: u8 = 3;

/// One in so many steps offers the cross-check all three plies, which also checks the merging.
const DEEP_SAMPLE_ODDS: usize = 16;
/// Three plies take the reference milliseconds, so a short run cannot afford them.
const DEEP_SAMPLE_AFTER_SECONDS: f64 = 0.02;

pub struct Merged<'a> {
    pub audit: &'a Audit,
    /// For the table of children.
    pub memory: usize,
}

impl LastPlies for Merged<'_> {
    fn finish(&self, worker: &mut Worker, batch: &WeightedPositions, _: u8) -> Result<f64, Stop> {
        let (all, mut last_ply) = (batch.positions(), 0.0);
        // A few parents are finished at a time, while their new children are still in the cache.
        for (first, parents) in (0..).step_by(Children::STEP).zip(all.chunks(Children::STEP)) {
            worker.children.forget_moves();
            if first == 0 || worker.children.is_full(self.memory) {
                worker.children.reset(all.len() - first, self.memory);
                worker.child_counts.clear();
            }
            let counts = self.count(parents, worker)?;
            let paths = (first..first + parents.len()).map(|index| batch.paths(index));
            last_ply += worker.totals.add_parents(paths.zip(counts.iter().copied()))?;
            if worker.leaf.rng.one_in(DEEP_SAMPLE_ODDS)
                && self.audit.seconds() > DEEP_SAMPLE_AFTER_SECONDS
                && self.audit.is_due()
            {
                let parent = worker.leaf.rng.below(parents.len());
                self.audit.check(&parents[parent], PLIES, counts[parent].by_ply()[3].into())?;
            }
        }
        Ok(last_ply)
    }
}

impl Merged<'_> {
    /// The plies below each of `parents`. Of their children, only those that are new to the table are counted.
    fn count(&self, parents: &[Packed], worker: &mut Worker) -> Result<[PlyCounts; Children::STEP], Stop> {
        let Worker { leaf, generator, children, child_counts, .. } = worker;
        generator.add_children(parents, 0, children);

        let mut block = generator.spare.pop().unwrap_or_default();
        for positions in children.positions()[child_counts.len()..].chunks(FILL) {
            block.fill(positions.iter().copied());
            let TwoPlies { moves, replies } = leaf.count(&block, self.audit)?;
            child_counts
                .extend(moves.iter().zip(replies).map(|(&moves, &replies)| PlyCounts::through_child(moves, replies)));
        }
        generator.spare.push(block);

        let mut counts = [PlyCounts::default(); Children::STEP];
        for &(parent, child) in children.moves() {
            counts[parent as usize].add(child_counts[child as usize]);
        }
        Ok(counts)
    }
}
