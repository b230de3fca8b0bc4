//! Some of a level's positions, taken out to be worked on.

use std::hint::black_box;
use std::ops::Range;
use std::sync::Arc;

use super::error::LevelError;
use super::group::{Group, Groups, is_copy};
use super::level::Level;
use super::run::{self, Fragment};
use super::side::{Side, SideSet};
use super::varint;
use super::weighted::{Paths, WeightedPositions};

/// Small groups are handed on together up to this many positions, to fill the vectors.
const MIN_BATCH: usize = 128;

/// Whole groups that follow one another, or part of a large one.
#[derive(Clone)]
pub struct Parcel {
    pub(super) level: Arc<Level>,
    groups: Arc<Groups>,
    /// Among the sorted entries of `groups`. The copies of a position go where the first one does.
    entries: Range<usize>,
}

impl Parcel {
    pub(super) fn new(level: Arc<Level>, groups: Groups) -> Parcel {
        Parcel { level, entries: 0..groups.size(), groups: Arc::new(groups) }
    }

    /// Its part of [`Level::size`].
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// Keeps the groups that make up `size`, within `most`, and returns the rest if there is any.
    pub(super) fn split_off(&mut self, size: usize, most: usize) -> Option<Parcel> {
        let Range { start, end } = self.entries;
        let last = self.groups.group_of(start + size.min(most).min(self.size()).checked_sub(1)?);
        let end_of = |group: usize| self.groups.ends[group].1.min(end);
        let cut = match end_of(last) - start {
            whole if whole <= most => start + whole,
            _ if last > self.groups.group_of(start) => end_of(last - 1),
            whole => start + whole.div_ceil(whole.div_ceil(most)),
        };
        self.entries.end = cut;
        (cut < end).then(|| Parcel { entries: cut..end, ..self.clone() })
    }

    /// Its groups in order, merged if the level is.
    pub fn groups(&self) -> Result<impl Iterator<Item = Group<'_>>, LevelError> {
        let (level, groups) = (&*self.level, &*self.groups);
        let keys = groups.sorted(level)?;
        let first_group = groups.group_of(self.entries.start);
        let mut end = first_group.checked_sub(1).map_or(0, |before| groups.ends[before].1);
        Ok(groups.ends[first_group..].iter().map_while(move |&(rank, next_end)| {
            let start = std::mem::replace(&mut end, next_end);
            let past_copies = |mut entry: usize| {
                entry = entry.clamp(start, end);
                while start < entry && entry < end && is_copy(level, &keys[entry - 1], &keys[entry]) {
                    entry += 1;
                }
                entry
            };
            (start < self.entries.end).then(|| Group {
                waiting: level.waiting.by_rank[rank as usize],
                level,
                keys: &keys[past_copies(self.entries.start)..past_copies(self.entries.end)],
                bytes: &groups.bytes,
            })
        }))
    }

    /// Calls `visit` with its positions in order, some at a time. A call has whole groups, but for one that takes
    /// more than `memory` bytes. `batch` is scratch space.
    pub fn read<E: From<LevelError>>(
        &self,
        batch: &mut WeightedPositions,
        memory: usize,
        mut visit: impl FnMut(&WeightedPositions) -> Result<(), E>,
    ) -> Result<(), E> {
        let sides = self.level.sides_to_move();
        batch.clear();
        for group in self.groups()? {
            // Fetched in a loop of their own, the sides' cache misses overlap.
            black_box(group.keys.iter().fold(0, |all, key| all | sides[(key >> 32) as usize].0.ours));
            for (moving, paths) in group.positions() {
                paths.add_to(batch)?;
                batch.push(Side::join(group.waiting, sides[moving as usize]));
                if batch.bytes() >= memory {
                    visit(batch)?;
                    batch.clear();
                }
            }
            if batch.positions().len() >= MIN_BATCH {
                visit(batch)?;
                batch.clear();
            }
        }
        if batch.positions().is_empty() { Ok(()) } else { visit(batch) }
    }

    /// Of a parcel that is whole groups: adds its paths to those by tree, and gives each group's rank and distinct
    /// positions. That needs no sorting. `seen` is scratch space, and is left empty.
    pub fn survey(&self, paths: &mut [u128], seen: &mut SideSet) -> Result<Vec<(u32, u32)>, LevelError> {
        debug_assert_eq!(self.entries, 0..self.groups.size());
        let (mut rest, mut entries_read, mut sides) = (&self.groups.bytes[..], 0, Vec::new());
        let mut add = |Paths { tree, count }| {
            let Some(sum) = paths[tree as usize].checked_add(count) else { return Err(LevelError::Overflow) };
            paths[tree as usize] = sum;
            Ok(())
        };
        let survey_group = |&(rank, end): &(u32, usize)| {
            while entries_read + sides.len() < end {
                let Fragment { count, mut entries } = Fragment::take(&mut rest).ok_or_else(LevelError::damaged)?;
                let mut moving = 0;
                for _ in 0..count {
                    let step = varint::take_index(&mut entries).ok_or_else(LevelError::damaged)?;
                    moving = run::after_step(moving, step as u32);
                    sides.push(moving);
                    Paths::take(&mut entries, self.level.kind.trees, &mut add)?;
                }
            }
            entries_read = end;
            let distinct = sides.iter().filter(|&&side| seen.insert(side)).count();
            sides.drain(..).for_each(|side| seen.remove(side));
            Ok((rank, distinct as u32))
        };
        self.groups.ends.iter().map(survey_group).collect()
    }
}
