//! Positions with the number of paths to each, as threads work on them.

use super::error::LevelError;
use super::packed::Packed;
use super::varint;

/// How many paths of one tree lead to a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Paths {
    pub tree: u32,
    pub count: u128,
}

impl Paths {
    /// Stores a list that is not empty. Trees are named only where there are several.
    #[inline(always)]
    pub(super) fn put(list: &[Paths], trees: usize, bytes: &mut Vec<u8>) {
        for (index, paths) in list.iter().enumerate() {
            if trees > 1 {
                varint::put(bytes, u128::from(paths.tree) << 1 | u128::from(index + 1 < list.len()));
            }
            varint::put(bytes, paths.count);
        }
    }

    /// Reads one of those that [`Paths::put`] stored, and whether the list goes on.
    #[inline(always)]
    pub(super) fn take(bytes: &mut &[u8], trees: usize) -> Option<(Paths, bool)> {
        let tag = if trees > 1 { varint::take_index(bytes)? } else { 0 };
        Some((Paths { tree: (tag >> 1) as u32, count: varint::take(bytes)? }, tag & 1 == 1))
    }
}

/// Positions, each with its paths from one or more trees, in no order of trees.
#[derive(Default)]
pub struct WeightedPositions {
    positions: Vec<Packed>,
    /// Where the paths of each position end.
    ends: Vec<u32>,
    paths: Vec<Paths>,
    /// Where each tree was last put in `paths`. What stands there tells whether that still holds.
    places: Vec<u32>,
}

impl WeightedPositions {
    #[inline]
    pub fn positions(&self) -> &[Packed] {
        &self.positions
    }

    #[inline(always)]
    pub fn paths(&self, index: usize) -> &[Paths] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.paths[start as usize..self.ends[index] as usize]
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&Packed, &[Paths])> {
        self.positions.iter().enumerate().map(|(index, position)| (position, self.paths(index)))
    }

    /// The first paths of the position that is pushed next, which names no tree twice.
    #[inline(always)]
    pub(super) fn begin_with(&mut self, list: &[Paths]) {
        for &paths in list {
            *Self::place(&mut self.places, paths.tree) = self.paths.len() as u32;
            self.paths.push(paths);
        }
    }

    #[inline(always)]
    fn place(places: &mut Vec<u32>, tree: u32) -> &mut u32 {
        if tree as usize >= places.len() {
            places.resize(tree as usize + 1, 0);
        }
        &mut places[tree as usize]
    }

    /// Adds paths to the position that is pushed next.
    #[inline(always)]
    pub fn add_paths(&mut self, Paths { tree, count }: Paths) -> Result<(), LevelError> {
        let (first, place) = (self.ends.last().copied().unwrap_or(0), Self::place(&mut self.places, tree));
        match self.paths.get_mut(*place as usize).filter(|known| *place >= first && known.tree == tree) {
            Some(known) => match known.count.checked_add(count) {
                Some(sum) => known.count = sum,
                None => return Err(LevelError::Overflow),
            },
            None => {
                *place = self.paths.len() as u32;
                self.paths.push(Paths { tree, count });
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, position: Packed) {
        self.positions.push(position);
        self.ends.push(self.paths.len() as u32);
    }

    pub fn append(&mut self, other: &WeightedPositions) {
        self.positions.extend_from_slice(&other.positions);
        self.ends.extend(other.ends.iter().map(|end| self.paths.len() as u32 + end));
        self.paths.extend_from_slice(&other.paths);
    }

    pub fn clear(&mut self) {
        self.positions.clear();
        self.ends.clear();
        self.paths.clear();
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.positions[..]) + size_of_val(&self.ends[..]) + size_of_val(&self.paths[..])
    }
}
