//! The trees of one count, as a list or with their roots stored as a level.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Root, Stop, Tree};
use crate::frontier::{Level, LevelPiece, PieceQueue, WeightedPositions};

/// The roots that stand for a stored level in estimates and trials.
const SAMPLE_ROOTS: usize = 256;
/// What is unpacked at a time.
const UNPACKING_POSITIONS: usize = 1 << 12;
const UNPACKING_BYTES: usize = 1 << 16;

/// Trees of one depth whose roots are a level already, so that the host need not sort them into one.
pub struct StoredTrees {
    pub level: Arc<Level>,
    pub depth: u8,
    /// The first few roots, as one tree.
    sample: [Tree; 1],
}

impl StoredTrees {
    pub fn new(level: Level, depth: u8) -> Result<StoredTrees, Stop> {
        let level = Arc::new(level);
        let first = PieceQueue::new(level.clone(), usize::MAX).take(SAMPLE_ROOTS, SAMPLE_ROOTS)?;
        let mut roots = Vec::new();
        first.iter().try_for_each(|piece| for_each_root(piece, |_, root| roots.push(root)))?;
        Ok(StoredTrees { level, depth, sample: [Tree { roots, depth }] })
    }

    pub fn unpacked(&self) -> Result<Vec<Tree>, Stop> {
        let pieces = PieceQueue::new(self.level.clone(), usize::MAX);
        let mut trees = vec![Tree { roots: Vec::new(), depth: self.depth }; self.level.kind().trees];
        while let Some(piece) = pieces.take(UNPACKING_POSITIONS, usize::MAX)? {
            for_each_root(&piece, |tree, root| trees[tree].roots.push(root))?;
        }
        Ok(trees)
    }
}

/// Calls `visit` for each position of `piece` and each tree that has paths to it.
pub(super) fn for_each_root(piece: &LevelPiece, mut visit: impl FnMut(usize, Root)) -> Result<(), Stop> {
    piece.read(&mut WeightedPositions::default(), UNPACKING_BYTES, |batch| {
        for (&position, paths) in batch.iter() {
            paths.iter().for_each(|paths| visit(paths.tree as usize, Root { position, weight: paths.count }));
        }
        Ok(())
    })
}

#[derive(Clone, Copy)]
pub enum Forest<'a> {
    Listed(&'a [Tree]),
    Stored(&'a StoredTrees),
}

impl<'a> Forest<'a> {
    pub fn trees(self) -> Result<Cow<'a, [Tree]>, Stop> {
        match self {
            Forest::Listed(trees) => Ok(trees.into()),
            Forest::Stored(stored) => stored.unpacked().map(Cow::from),
        }
    }

    /// Of each tree.
    pub fn depths(self) -> Vec<u8> {
        match self {
            Forest::Listed(trees) => trees.iter().map(|tree| tree.depth).collect(),
            Forest::Stored(stored) => vec![stored.depth; stored.level.kind().trees],
        }
    }

    /// Trees with roots like its own, which cost nothing to get.
    pub fn sample(self) -> &'a [Tree] {
        match self {
            Forest::Listed(trees) => trees,
            Forest::Stored(stored) => &stored.sample,
        }
    }

    /// As [`Tree::estimated_nodes`], for all the trees.
    pub fn estimated_nodes(self) -> f64 {
        let of_sample: f64 = self.sample().iter().map(Tree::estimated_nodes).sum();
        let Forest::Stored(stored) = self else { return of_sample };
        of_sample * stored.level.size() as f64 / stored.sample[0].roots.len().max(1) as f64
    }
}
