//! Writing the file of a work unit.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::side;
use super::unit::HEADING;
use crate::frontier::varint::put;
use crate::frontier::{LevelError, Paths, Side, SideSet, StoredPaths, WeightedPositions};

/// Collects the positions of a unit, which come from one level in its order. A branch is one of its trees.
#[derive(Default)]
pub struct UnitWriter {
    moving: SideSet,
    weights: IndexSet<Box<[Paths]>, FixedState>,
    /// The index among those of each short list that has been met, by its bytes in the level. Few lists are
    /// new, so few have to be read.
    by_bytes: HashMap<u128, u32, FixedState>,
    /// Each waiting side, and its number of entries.
    groups: Vec<(Side, usize)>,
    /// The rank of a side to move, and the index of a list of weights.
    entries: Vec<(u32, u32)>,
    sum: WeightedPositions,
    by_branch: Vec<Paths>,
}

impl UnitWriter {
    pub fn for_positions(count: usize) -> UnitWriter {
        UnitWriter { entries: Vec::with_capacity(count), ..UnitWriter::default() }
    }

    pub fn push_group<'a>(
        &mut self,
        waiting: Side,
        positions: impl Iterator<Item = (u32, StoredPaths<'a>)>,
    ) -> Result<(), LevelError> {
        let before = self.entries.len();
        for (moving, paths) in positions {
            let bytes = paths.as_number();
            let weights = match bytes.and_then(|bytes| self.by_bytes.get(&bytes)) {
                Some(&known) => known,
                None => self.number(paths, bytes)?,
            };
            self.moving.insert(moving);
            self.entries.push((moving, weights));
        }
        self.groups.extend((self.entries.len() > before).then(|| (waiting, self.entries.len() - before)));
        Ok(())
    }

    fn number(&mut self, paths: StoredPaths, bytes: Option<u128>) -> Result<u32, LevelError> {
        self.sum.clear();
        paths.add_to(&mut self.sum)?;
        self.sum.next_paths().clone_into(&mut self.by_branch);
        self.by_branch.sort_unstable_by_key(|paths| paths.tree);
        let known = self.weights.get_index_of(&self.by_branch[..]);
        let index = known.unwrap_or_else(|| self.weights.insert_full(self.by_branch[..].into()).0) as u32;
        self.by_bytes.extend(bytes.map(|bytes| (bytes, index)));
        Ok(index)
    }

    /// The file. Its tables are sorted, so that it does not depend on how the level was made.
    pub fn finish(self, sides_by_rank: &[Side]) -> Vec<u8> {
        let mut bytes = HEADING.to_vec();
        put(&mut bytes, self.moving.iter().count() as u128);
        let mut before = Side::default();
        for side in self.moving.iter().map(|rank| sides_by_rank[rank as usize]) {
            side::put(&mut bytes, side, std::mem::replace(&mut before, side));
        }

        let mut weights: Vec<_> = self.weights.iter().zip(0..).collect();
        weights.sort_unstable();
        let mut weights_places = vec![0; weights.len()];
        put(&mut bytes, weights.len() as u128);
        for (place, (list, index)) in (0u32..).zip(weights) {
            weights_places[index] = place;
            put(&mut bytes, list.len() as u128);
            for paths in list {
                put(&mut bytes, paths.tree.into());
                put(&mut bytes, paths.count);
            }
        }

        let (mut before, mut entries, place_of) = (Side::default(), self.entries.iter(), self.moving.places());
        for (side, count) in self.groups {
            side::put(&mut bytes, side, std::mem::replace(&mut before, side));
            put(&mut bytes, count as u128);
            let mut last = 0;
            for &(moving, weights) in entries.by_ref().take(count) {
                let place = place_of(moving);
                put(&mut bytes, (place - std::mem::replace(&mut last, place)).into());
                put(&mut bytes, weights_places[weights as usize].into());
            }
        }
        bytes
    }
}
