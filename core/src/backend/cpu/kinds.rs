//! The kinds of move at each ply, with the first of the last two plies merged as in [`super::merged`].

use super::host::LastPlies;
use super::simd::FILL;
use super::totals::roughly;
use super::worker::Worker;
use crate::backend::{Audit, Stop};
use crate::frontier::WeightedPositions;

/// The host's last level is this far from the end.
pub const PLIES: u8 = 2;

pub struct Kinds<'a> {
    pub audit: &'a Audit,
    /// For the table of children.
    pub memory: usize,
}

impl LastPlies for Kinds<'_> {
    fn finish(&self, worker: &mut Worker, batch: &WeightedPositions, _: u8) -> Result<f64, Stop> {
        add_plies(worker, batch, PLIES, self.audit, true)?;
        let Worker { leaf, families, kinds, totals, .. } = worker;
        let (mut first, mut last_ply) = (0, 0.0);
        while first < batch.positions().len() {
            let sums = leaf.below_group(&batch.positions()[first..], (families, self.memory), kinds, self.audit)?;
            for (index, sum) in (first..).zip(sums) {
                let columns = sum.columns();
                totals.add(batch.paths(index), 0, &columns)?;
                last_ply += roughly(batch.paths(index)) * columns[0] as f64;
            }
            first += sums.len();
        }
        Ok(last_ply)
    }
}

/// Adds the kinds of the moves of `parents` to the next ply. Its nodes are added by whoever gets the children.
pub fn add_moves(worker: &mut Worker, parents: &WeightedPositions, remaining: u8) -> Result<(), Stop> {
    add_plies(worker, parents, remaining, &Audit::new(false), false)
}

fn add_plies(
    worker: &mut Worker,
    parents: &WeightedPositions,
    remaining: u8,
    audit: &Audit,
    with_nodes: bool,
) -> Result<(), Stop> {
    let mut block = worker.generator.spare.pop().unwrap_or_default();
    for (first, positions) in (0..).step_by(FILL).zip(parents.positions().chunks(FILL)) {
        block.fill(positions.iter().copied());
        for (index, kinds) in (first..).zip(worker.leaf.kinds(&block, audit)?) {
            let mut columns = kinds.columns();
            if with_nodes {
                worker.totals.add(parents.paths(index), remaining, &[1])?;
            } else {
                columns[0] = 0;
            }
            worker.totals.add(parents.paths(index), remaining - 1, &columns)?;
        }
    }
    worker.generator.spare.push(block);
    Ok(())
}
