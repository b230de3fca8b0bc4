//! The one question that a backend answers: some roots, a depth, and what to count.

use std::sync::Arc;

use super::{Root, Stats, Stop};
use crate::frontier::{Distinct, Level, Parcel, ParcelQueue, Side, WeightedPositions};

/// What is unpacked at a time.
const UNPACKING_POSITIONS: usize = 1 << 12;
const UNPACKING_BYTES: usize = 1 << 16;
/// The roots of each tree that are looked at for an overlap.
const TELLING_ROOTS: usize = 16;

/// What is counted at each ply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    #[default]
    Nodes,
    /// The columns of [`Stats`], of which the first is the nodes. No move leads to ply 0, so it has only those.
    Kinds,
}

/// Of one tree: [`Metric::width`] numbers for each ply, from 0 (the roots' weights) to the depth.
pub type Counts = Vec<u128>;

impl Metric {
    pub fn width(self) -> usize {
        match self {
            Metric::Nodes => 1,
            Metric::Kinds => Stats::COLUMNS,
        }
    }

    /// The length of a tree's [`Counts`].
    pub fn columns(self, depth: u8) -> usize {
        (usize::from(depth) + 1) * self.width()
    }

    pub fn at(self, counts: &[u128], ply: u8) -> &[u128] {
        &counts[usize::from(ply) * self.width()..][..self.width()]
    }

    pub fn nodes(self, counts: &[u128], ply: u8) -> u128 {
        self.at(counts, ply)[0]
    }
}

impl Stats {
    /// One ply of the answer for [`Metric::Kinds`].
    pub fn at(counts: &[u128], ply: u8) -> Stats {
        Stats::from_columns(std::array::from_fn(|column| Metric::Kinds.at(counts, ply)[column]))
    }
}

/// The roots of some trees.
#[derive(Clone, Copy)]
pub enum Roots<'a> {
    /// By tree.
    Listed(&'a [&'a [Root]]),
    /// As a level already, so that the host need not sort them into one.
    Stored(&'a Arc<Level>),
}

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub roots: Roots<'a>,
    pub depth: u8,
    pub metric: Metric,
}

impl Roots<'_> {
    pub fn trees(self) -> usize {
        match self {
            Roots::Listed(trees) => trees.len(),
            Roots::Stored(level) => level.kind().trees,
        }
    }

    /// Of all the trees.
    pub fn size(self) -> u64 {
        match self {
            Roots::Listed(trees) => trees.iter().map(|roots| roots.len() as u64).sum(),
            Roots::Stored(level) => level.size(),
        }
    }

    /// Whether many of the trees may meet. Those of a divide, or of a stored level, have roots in which one player's
    /// pieces stand alike; those of most suites do not.
    pub fn overlap(self) -> bool {
        let Roots::Listed(trees) = self else { return self.trees() > 1 };
        let (mut sides, mut overlapping) = (Distinct::default(), 0);
        for roots in trees {
            let known = sides.keys().len();
            let own = roots.iter().take(TELLING_ROOTS).flat_map(|root| <[Side; 2]>::from(Side::both(&root.position)));
            overlapping += usize::from(own.map(|side| sides.number(side)).min().is_some_and(|lowest| lowest < known));
        }
        overlapping > trees.len() / 4
    }

    /// By tree.
    pub fn unpacked(self) -> Result<Vec<Vec<Root>>, Stop> {
        let level = match self {
            Roots::Listed(trees) => return Ok(trees.iter().map(|roots| roots.to_vec()).collect()),
            Roots::Stored(level) => level,
        };
        let (parcels, mut trees) = (ParcelQueue::new(level.clone(), usize::MAX), vec![Vec::new(); self.trees()]);
        while let Some(parcel) = parcels.take(UNPACKING_POSITIONS, usize::MAX)? {
            for_each_root(&parcel, |tree, root| trees[tree].push(root))?;
        }
        Ok(trees)
    }

    /// At most about so many, which stand for all in estimates and trials.
    pub fn sample(self, most: usize) -> Result<Vec<Root>, Stop> {
        match self {
            Roots::Listed(trees) => {
                let stride = (self.size() as usize).div_ceil(most).max(1);
                Ok(trees.iter().copied().flatten().step_by(stride).copied().collect())
            }
            Roots::Stored(level) => {
                let mut roots = Vec::new();
                if let Some(first) = ParcelQueue::new(level.clone(), usize::MAX).take(most, most)? {
                    for_each_root(&first, |_, root| roots.push(root))?;
                }
                Ok(roots)
            }
        }
    }
}

/// Calls `visit` for each position of `parcel` and each tree that has paths to it.
pub fn for_each_root(parcel: &Parcel, mut visit: impl FnMut(usize, Root)) -> Result<(), Stop> {
    parcel.read(&mut WeightedPositions::default(), UNPACKING_BYTES, |batch| {
        for (&position, paths) in batch.iter() {
            paths.iter().for_each(|paths| visit(paths.tree as usize, Root { position, weight: paths.count }));
        }
        Ok(())
    })
}
