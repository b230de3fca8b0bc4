//! Positions with the number of paths to each, as threads work on them.

use unsigned_varint::encode;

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
    /// Stores a list that is not empty. Of one tree that is a count. Of several it is its length in
    /// bytes, by which a reader can pass over it, and then each tree with its count.
    #[inline(always)]
    pub(super) fn put(list: impl IntoIterator<Item = Paths>, trees: usize, bytes: &mut Vec<u8>) {
        if trees == 1 {
            return list.into_iter().for_each(|paths| varint::put(bytes, paths.count));
        }
        let start = bytes.len();
        bytes.push(0);
        for paths in list {
            varint::put(bytes, paths.tree.into());
            varint::put(bytes, paths.count);
        }
        match bytes.len() - start - 1 {
            short @ ..0x80 => bytes[start] = short as u8,
            long => drop(bytes.splice(start..=start, encode::usize(long, &mut encode::usize_buffer()).to_vec())),
        }
    }

    /// Passes over a list that [`Paths::put`] stored.
    #[inline(always)]
    pub(super) fn skip(bytes: &mut &[u8], trees: usize) -> Option<()> {
        if trees == 1 {
            return varint::take(bytes).map(drop);
        }
        let len = varint::take_index(bytes)?;
        bytes.split_off(..len).map(drop)
    }

    /// Reads such a list.
    #[inline(always)]
    pub(super) fn take(
        bytes: &mut &[u8],
        trees: usize,
        mut visit: impl FnMut(Paths) -> Result<(), LevelError>,
    ) -> Result<(), LevelError> {
        if trees == 1 {
            return visit(Paths { tree: 0, count: varint::take(bytes).ok_or_else(LevelError::damaged)? });
        }
        let list = varint::take_index(bytes).and_then(|len| bytes.split_off(..len));
        let list = &mut list.ok_or_else(LevelError::damaged)?;
        while !list.is_empty() {
            let (tree, count) = (varint::take_index(list).filter(|&tree| tree < trees), varint::take(list));
            let (tree, count) = tree.zip(count).ok_or_else(LevelError::damaged)?;
            visit(Paths { tree: tree as u32, count })?;
        }
        Ok(())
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

    /// Adds paths to the position that is pushed next.
    #[inline(always)]
    pub fn add_paths(&mut self, Paths { tree, count }: Paths) -> Result<(), LevelError> {
        if tree as usize >= self.places.len() {
            self.places.resize(tree as usize + 1, 0);
        }
        let (first, place) = (self.ends.last().copied().unwrap_or(0), &mut self.places[tree as usize]);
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

    /// The paths that have been added since the last push.
    #[inline(always)]
    pub fn next_paths(&self) -> &[Paths] {
        &self.paths[self.ends.last().map_or(0, |&end| end as usize)..]
    }

    #[inline(always)]
    pub fn push(&mut self, position: Packed) {
        self.positions.push(position);
        self.ends.push(self.paths.len() as u32);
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
