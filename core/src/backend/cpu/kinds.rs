//! The kinds of move at each ply, with the first of the last three plies merged as in [`super::merged`].

use super::host::LastPlies;
use super::merged::PLIES;
use super::simd::FILL;
use super::totals::roughly;
use super::worker::Worker;
use crate::backend::{Audit, Stats, Stop};
use crate::frontier::WeightedPositions;

pub struct Kinds<'a> {
    pub audit: &'a Audit,
    /// For the table of children.
    pub memory: usize,
}

impl LastPlies for Kinds<'_> {
    fn finish(&self, worker: &mut Worker, batch: &WeightedPositions, _: u8) -> Result<f64, Stop> {
        let Worker { leaf, generator, families, kinds, totals, .. } = worker;
        let mut block = generator.spare.pop().unwrap_or_default();
        let (mut index, mut last_ply) = (0, 0.0);
        // The parent itself, and the three plies below it.
        let mut below = [[0; Stats::COLUMNS]; 1 + PLIES as usize];
        below[0][0] = 1;
        while index < batch.positions().len() {
            let (first, parents) = (index, &batch.positions()[index..]);
            let sums = leaf.below_group(parents, (families, self.memory), kinds, self.audit)?;
            for (parents, sums) in parents.chunks(FILL).zip(sums.chunks(FILL)) {
                block.fill(parents[..sums.len()].iter().copied());
                for (moves, sum) in leaf.kinds(&block, self.audit)?.iter().zip(sums) {
                    (below[1], below[2], below[3]) = (moves.columns(), sum.moves.columns(), sum.replies.map(u64::from));
                    totals.add(batch.paths(index), PLIES, below.as_flattened())?;
                    last_ply += roughly(batch.paths(index)) * below[3][0] as f64;
                    index += 1;
                }
            }
            if leaf.is_deep_sample_due(index - first, self.audit) {
                let parent = leaf.rng.below(sums.len());
                self.audit.check_stats_at(&parents[parent], PLIES, &sums[parent].stats_of_replies())?;
            }
        }
        generator.spare.push(block);
        Ok(last_ply)
    }
}

/// Adds the kinds of the moves of `parents` to the next ply. Its nodes are added by whoever gets the children.
pub fn add_moves(worker: &mut Worker, parents: &WeightedPositions, remaining: u8) -> Result<(), Stop> {
    let mut block = worker.generator.spare.pop().unwrap_or_default();
    for (first, positions) in (0..).step_by(FILL).zip(parents.positions().chunks(FILL)) {
        block.fill(positions.iter().copied());
        // The last plies hand the cross-check the same kernel's results.
        for (index, kinds) in (first..).zip(worker.leaf.kinds(&block, &Audit::new(false))?) {
            let mut columns = kinds.columns();
            columns[0] = 0;
            worker.totals.add(parents.paths(index), remaining - 1, &columns)?;
        }
    }
    worker.generator.spare.push(block);
    Ok(())
}
