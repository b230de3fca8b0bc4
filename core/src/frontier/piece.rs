//! Some of a level's positions, taken out to be worked on.

use std::hint::black_box;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::error::LevelError;
use super::level::Level;
use super::run::{self, Fragment};
use super::side::Side;
use super::varint;
use super::weighted::{Paths, WeightedPositions};

/// Small groups are handed on together up to this many positions, to fill the vectors.
const MIN_BATCH: usize = 128;

/// Neighbouring groups as they were stored.
#[derive(Default)]
pub(super) struct Groups {
    /// The fragments, those of one group side by side.
    pub bytes: Vec<u8>,
    /// For each group, the rank of its waiting side and the number of entries up to its end.
    pub ends: Vec<(u32, usize)>,
    /// For each entry, the rank of its side to move above the offset of its paths, sorted within each
    /// group. It is made by the first thread that reads, outside the queue's lock.
    sorted: OnceLock<Option<Vec<u64>>>,
}

impl Groups {
    pub fn size(&self) -> usize {
        self.ends.last().map_or(0, |&(_, end)| end)
    }

    /// The index of the group that holds `entry`.
    fn group_of(&self, entry: usize) -> usize {
        self.ends.partition_point(|&(_, end)| end <= entry)
    }

    fn sort(&self, level: &Level) -> Option<Vec<u64>> {
        let mut keys = Vec::with_capacity(self.size());
        let mut rest = &self.bytes[..];
        for &(_, end) in &self.ends {
            let start = keys.len();
            while keys.len() < end {
                let Fragment { count, mut entries, .. } = Fragment::take(&mut rest)?;
                let (fragment_end, mut moving) = (self.bytes.len() - rest.len(), 0);
                for _ in 0..count {
                    moving = run::after_step(moving, varint::take_index(&mut entries)? as u32);
                    let offset = u32::try_from(fragment_end - entries.len()).ok()?;
                    keys.push(u64::from(*level.moving.ranks.get(moving as usize)?) << 32 | u64::from(offset));
                    while Paths::take(&mut entries, level.kind.trees)?.1 {}
                }
            }
            keys[start..].sort_unstable();
        }
        Some(keys)
    }
}

/// Whole groups that follow one another, or part of a large one.
#[derive(Clone)]
pub struct LevelPiece {
    pub(super) level: Arc<Level>,
    groups: Arc<Groups>,
    /// Among the sorted entries of `groups`. The copies of a position go where the first one does.
    entries: Range<usize>,
}

impl LevelPiece {
    pub(super) fn new(level: Arc<Level>, groups: Groups) -> LevelPiece {
        LevelPiece { level, entries: 0..groups.size(), groups: Arc::new(groups) }
    }

    /// Its share of [`Level::size`].
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// Where it lies in its level: later groups have higher ranks.
    pub fn rank(&self) -> u32 {
        self.groups.ends.get(self.groups.group_of(self.entries.start)).map_or(0, |&(rank, _)| rank)
    }

    /// Keeps the groups that make up `size`, within `most`, and returns the rest if there is any.
    pub(super) fn split_off(&mut self, size: usize, most: usize) -> Option<LevelPiece> {
        let Range { start, end } = self.entries;
        let last = self.groups.group_of(start + size.min(most).min(self.size()).checked_sub(1)?);
        let end_of = |group: usize| self.groups.ends[group].1.min(end);
        let cut = match end_of(last) - start {
            whole if whole <= most => start + whole,
            _ if last > self.groups.group_of(start) => end_of(last - 1),
            whole => start + whole.div_ceil(whole.div_ceil(most)),
        };
        self.entries.end = cut;
        (cut < end).then(|| LevelPiece { entries: cut..end, ..self.clone() })
    }

    /// Calls `visit` with its positions in order, merged if the level is, some at a time. A call has
    /// whole groups, but for one that takes more than `memory` bytes. `batch` is scratch space.
    pub fn read<E: From<LevelError>>(
        &self,
        batch: &mut WeightedPositions,
        memory: usize,
        mut visit: impl FnMut(&WeightedPositions) -> Result<(), E>,
    ) -> Result<(), E> {
        let (level, groups) = (&*self.level, &*self.groups);
        let keys = groups.sorted.get_or_init(|| groups.sort(level)).as_ref().ok_or_else(LevelError::damaged)?;
        let is_copy = |one: &u64, other: &u64| level.kind.merge && one >> 32 == other >> 32;
        batch.clear();
        let first_group = groups.group_of(self.entries.start);
        let mut group_start = first_group.checked_sub(1).map_or(0, |before| groups.ends[before].1);
        for &(rank, group_end) in &groups.ends[first_group..] {
            if group_start >= self.entries.end {
                break;
            }
            let past_copies = |mut entry: usize| {
                entry = entry.clamp(group_start, group_end);
                while group_start < entry && entry < group_end && is_copy(&keys[entry - 1], &keys[entry]) {
                    entry += 1;
                }
                entry
            };
            let waiting = level.waiting.by_rank[rank as usize];
            let own = &keys[past_copies(self.entries.start)..past_copies(self.entries.end)];
            // Fetched in a loop of their own, the sides' cache misses overlap.
            black_box(own.iter().fold(0, |all, key| all | level.moving.by_rank[(key >> 32) as usize].0.ours));
            for copies in own.chunk_by(is_copy) {
                for &key in copies {
                    let (mut stored, mut goes_on) = (&groups.bytes[key as u32 as usize..], true);
                    while goes_on {
                        let paths;
                        (paths, goes_on) =
                            Paths::take(&mut stored, level.kind.trees).ok_or_else(LevelError::damaged)?;
                        batch.add_paths(paths)?;
                    }
                }
                batch.push(Side::join(waiting, level.moving.by_rank[(copies[0] >> 32) as usize]));
                if batch.bytes() >= memory {
                    visit(batch)?;
                    batch.clear();
                }
            }
            if batch.positions().len() >= MIN_BATCH {
                visit(batch)?;
                batch.clear();
            }
            group_start = group_end;
        }
        if batch.positions().is_empty() { Ok(()) } else { visit(batch) }
    }
}
