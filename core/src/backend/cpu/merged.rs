//! The last three plies, with the first of them merged.
//!
//! That ply is by far the largest one to be merged, so it is never stored: the children of one
//! group are numbered in a table, and each distinct one is counted once. The results belong to
//! positions, not to trees, so trees that overlap share the work.

use super::host::LastPlies;
use super::worker::Worker;
use crate::backend::{Audit, Stop};
use crate::frontier::WeightedPositions;

/// The host's last level is this far from the end. No later ply is merged across groups.
pub const PLIES: u8 = 3;

pub struct Merged<'a> {
    pub audit: &'a Audit,
    /// For the table of children.
    pub memory: usize,
}

impl LastPlies for Merged<'_> {
    fn finish(&self, worker: &mut Worker, batch: &WeightedPositions, _: u8) -> Result<f64, Stop> {
        let Worker { leaf, families, counts, totals, .. } = worker;
        let (mut first, mut last_ply) = (0, 0.0);
        while first < batch.positions().len() {
            let parents = &batch.positions()[first..];
            let counts = leaf.below_group(parents, (families, self.memory), counts, self.audit)?;
            let paths = (first..first + counts.len()).map(|index| batch.paths(index));
            last_ply += totals.add_parents(paths.zip(counts.iter().copied()))?;
            first += counts.len();
            if leaf.is_deep_sample_due(counts.len(), self.audit) {
                let parent = leaf.rng.below(counts.len());
                self.audit.check(&parents[parent], PLIES, counts[parent].by_ply()[3].into())?;
            }
        }
        Ok(last_ply)
    }
}
