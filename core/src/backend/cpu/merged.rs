//! The last three plies, with the first of them merged.
//!
//! That ply is by far the largest one to be merged, so it is never stored: the children of one
//! group are numbered in a table, and each distinct one is counted once. The results belong to
//! positions, not to trees, so trees that overlap share the work.

use super::host::LastPlies;
use super::simd::FILL;
use super::totals::roughly;
use super::worker::Worker;
use crate::backend::{Audit, Stop};
use crate::frontier::{Packed, WeightedPositions};

pub const PLIES: u8 = 3;

/// One in so many batches offers the cross-check all three plies, which also checks the merging.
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
        let (mut first, mut last_ply) = (0, 0.0);
        while first < batch.positions().len() {
            self.count_first_of(&batch.positions()[first..], worker)?;
            for (index, counts) in (first..).zip(&worker.parent_counts) {
                worker.totals.add(batch.paths(index), PLIES, counts)?;
                last_ply += roughly(batch.paths(index)) * counts[3] as f64;
            }
            first += worker.parent_counts.len();
        }
        Ok(last_ply)
    }
}

impl Merged<'_> {
    /// Fills `worker.parent_counts` for as many of `parents` as the table has room for.
    fn count_first_of(&self, parents: &[Packed], worker: &mut Worker) -> Result<(), Stop> {
        let Worker { leaf, generator, children, child_counts, parent_counts, .. } = worker;
        let offers_deep_sample = leaf.rng.one_in(DEEP_SAMPLE_ODDS)
            && self.audit.seconds() > DEEP_SAMPLE_AFTER_SECONDS
            && self.audit.is_due();
        let made = children.make(generator, parents, self.memory);

        child_counts.clear();
        let mut block = generator.spare.pop().unwrap_or_default();
        for positions in children.positions().chunks(FILL) {
            block.fill(positions.iter().copied());
            let counts = leaf.count(&block, self.audit)?;
            child_counts.extend(
                counts.moves.iter().zip(&counts.replies).map(|(&moves, &replies)| (moves as u32, replies as u32)),
            );
        }
        generator.spare.push(block);

        parent_counts.clear();
        parent_counts.resize(made, [1, 0, 0, 0]);
        for &(parent, child) in children.moves() {
            let (counts, (moves, replies)) = (&mut parent_counts[parent as usize], child_counts[child as usize]);
            counts[1] += 1;
            counts[2] += u64::from(moves);
            counts[3] += u64::from(replies);
        }

        if offers_deep_sample {
            let parent = leaf.rng.below(made);
            self.audit.check(&parents[parent], PLIES, parent_counts[parent][3].into())?;
        }
        Ok(())
    }
}
