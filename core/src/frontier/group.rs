//! The stored positions that have one waiting side, sorted so that the copies of each stand together.

use std::sync::OnceLock;

use super::error::LevelError;
use super::level::Level;
use super::run::{self, Fragment};
use super::side::Side;
use super::varint;
use super::weighted::{Paths, WeightedPositions};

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
    pub fn group_of(&self, entry: usize) -> usize {
        self.ends.partition_point(|&(_, end)| end <= entry)
    }

    pub fn sorted(&self, level: &Level) -> Result<&[u64], LevelError> {
        self.sorted.get_or_init(|| self.sort(level)).as_deref().ok_or_else(LevelError::damaged)
    }

    fn sort(&self, level: &Level) -> Option<Vec<u64>> {
        let mut keys = Vec::with_capacity(self.size());
        let mut rest = &self.bytes[..];
        for &(_, end) in &self.ends {
            let start = keys.len();
            while keys.len() < end {
                let Fragment { count, mut entries } = Fragment::take(&mut rest)?;
                let (fragment_end, mut moving) = (self.bytes.len() - rest.len(), 0);
                for _ in 0..count {
                    moving = run::after_step(moving, varint::take_index(&mut entries)? as u32);
                    let offset = u32::try_from(fragment_end - entries.len()).ok()?;
                    keys.push(u64::from(*level.moving.ranks.get(moving as usize)?) << 32 | u64::from(offset));
                    Paths::skip(&mut entries, level.kind.trees)?;
                }
            }
            keys[start..].sort_unstable();
        }
        Some(keys)
    }
}

/// The paths to one position, as its copies store them.
#[derive(Clone, Copy)]
pub struct StoredPaths<'a> {
    copies: &'a [u64],
    bytes: &'a [u8],
    trees: usize,
}

impl StoredPaths<'_> {
    #[inline(always)]
    pub fn add_to(self, batch: &mut WeightedPositions) -> Result<(), LevelError> {
        let add = |&key: &u64| Paths::take(&mut self.stored(key), self.trees, |paths| batch.add_paths(paths));
        self.copies.iter().try_for_each(add)
    }

    /// The bits that the count of any copy has, where counts are flags.
    #[inline(always)]
    pub fn union(self) -> Result<u128, LevelError> {
        let mut union = 0;
        let mut add = |paths: Paths| {
            union |= paths.count;
            Ok(())
        };
        self.copies.iter().try_for_each(|&key| Paths::take(&mut self.stored(key), self.trees, &mut add))?;
        Ok(union)
    }

    /// The stored bytes themselves, if they are few. Within a level, equal bytes are equal paths.
    #[inline(always)]
    pub fn as_number(self) -> Option<u128> {
        let &[key] = self.copies else { return None };
        let (stored, mut rest) = (self.stored(key), self.stored(key));
        Paths::skip(&mut rest, self.trees)?;
        let unused_bits = u128::BITS.checked_sub(8 * (stored.len() - rest.len()).min(32) as u32)?;
        Some(u128::from_le_bytes(*stored.first_chunk()?) << unused_bits >> unused_bits)
    }

    #[inline(always)]
    fn stored(&self, key: u64) -> &[u8] {
        &self.bytes[key as u32 as usize..]
    }
}

/// The positions of a group in order: for each, the rank of its side to move and its paths.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub waiting: Side,
    pub(super) level: &'a Level,
    pub(super) keys: &'a [u64],
    pub(super) bytes: &'a [u8],
}

impl<'a> Group<'a> {
    #[inline(always)]
    pub fn positions(self) -> impl Iterator<Item = (u32, StoredPaths<'a>)> {
        let Group { level, keys, bytes, .. } = self;
        keys.chunk_by(move |one, other| is_copy(level, one, other))
            .map(move |copies| ((copies[0] >> 32) as u32, StoredPaths { copies, bytes, trees: level.kind.trees }))
    }
}

#[inline(always)]
pub(super) fn is_copy(level: &Level, one: &u64, other: &u64) -> bool {
    level.kind.merge && one >> 32 == other >> 32
}
