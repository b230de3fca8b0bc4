//! The last three plies as in [`super::merged`], with a device in the place of the leaf.

use super::host::Host;
use super::totals::PlyCounts;
use crate::backend::Stop;
use crate::frontier::{Packed, ParcelQueue, WeightedPositions};

/// Enough for a round trip to a device to matter little.
const MOST_CHILDREN: usize = 1 << 18;
/// With its moves, its parents and its result, in each of two parcels.
const BYTES_PER_CHILD: usize = 256;
/// About what a large group has, once they are merged.
const CHILDREN_PER_PARENT: usize = 8;

/// Some positions three plies from the end, and their merged children.
#[derive(Default)]
pub struct Litter {
    parents: WeightedPositions,
    children: Vec<Packed>,
    /// The indices of a parent and of its child.
    moves: Vec<(u32, u32)>,
    /// Its part of the level's size.
    pub(super) size: u64,
    /// For the device to fill in: the moves and the replies of each child.
    pub counts: Vec<[u32; 2]>,
}

impl Litter {
    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub fn children(&self) -> &[Packed] {
        &self.children
    }

    /// Becomes the next of `parcels`, or empty if none are left.
    pub(super) fn refill(&mut self, host: &Host, parcels: &ParcelQueue) -> Result<(), Stop> {
        self.parents.clear();
        self.children.clear();
        self.moves.clear();
        self.size = 0;
        let (worker, memory) = (&mut *host.pool.first_worker(), host.budget.last_children());
        let wanted = (memory / BYTES_PER_CHILD).min(MOST_CHILDREN);
        while self.children.len() < wanted
            && let Some(parcel) = host.take(parcels, wanted / CHILDREN_PER_PARENT)?
        {
            self.size += parcel.size() as u64;
            host.read(worker, &parcel, |worker, batch| {
                let mut rest = batch.positions();
                while !rest.is_empty() {
                    let first_parent = (self.parents.positions().len() + batch.positions().len() - rest.len()) as u32;
                    let first_child = self.children.len() as u32;
                    rest = &rest[worker.children.make(&mut worker.generator, rest, memory)..];
                    let renumber = |&(parent, child)| (first_parent + parent, first_child + child);
                    self.moves.extend(worker.children.moves().iter().map(renumber));
                    self.children.extend_from_slice(worker.children.positions());
                }
                self.parents.append(batch);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Adds the parents and the three plies below them to the totals, and says how many nodes the last has.
    pub(super) fn add_to_totals(&self, host: &Host) -> Result<f64, Stop> {
        let mut below = vec![PlyCounts::default(); self.parents.positions().len()];
        for &(parent, child) in &self.moves {
            let [moves, replies] = self.counts[child as usize];
            below[parent as usize] += PlyCounts::through_child(moves.into(), replies.into());
        }
        host.pool.first_worker().totals.add_parents(self.parents.iter().map(|(_, paths)| paths).zip(below))
    }
}
