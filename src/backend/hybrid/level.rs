//! What is shared: a level that the host has made, and pieces of it.

use crate::backend::cpu::{CpuBackend, SharedLevel};
use crate::backend::gpu::count::Metric;
use crate::backend::{Audit, Backend, Counts, Query, Roots, Stop, Tree, Watch};

/// For each tree: its nodes by ply, or its columns of statistics.
pub type Rows = Vec<Vec<u128>>;

/// Work that one taker counts alone. It owns its positions, so that a device may outlast the level.
pub struct WorkPiece {
    pub metric: Metric,
    pub trees: Vec<Tree>,
    /// For each of those, the tree of the batch that it is part of.
    pub indices: Vec<usize>,
    /// In positions of the level.
    pub size: u64,
    /// Of the watch's step.
    pub share: f64,
}

pub fn count(
    backend: &mut dyn Backend,
    metric: Metric,
    forest: &[Tree],
    watch: &Watch,
    audit: &Audit,
) -> Result<Rows, Stop> {
    match metric {
        Metric::Nodes => backend.count(forest, watch, audit),
        Metric::Kinds => forest.iter().map(|tree| Ok(backend.stats(tree, watch, audit)?.columns().to_vec())).collect(),
    }
}

pub trait PieceSource: Sync {
    /// Its positions, and those that nobody has taken.
    fn total(&self) -> u64;
    fn left(&self) -> u64;

    /// About `size` positions; none if none are left.
    fn take(&self, size: u64, metric: Metric) -> Result<Option<WorkPiece>, Stop>;

    /// Has the host's threads take small pieces until none are left.
    fn count_on_host(&self) -> Result<(), Stop>;
}

pub type ShareOut<'a> = &'a mut dyn FnMut(&dyn PieceSource) -> Result<(), Stop>;

pub trait Host: Backend {
    /// As [`CpuBackend::count_shared`].
    fn share(
        &self,
        forest: &[Tree],
        plies_left: u8,
        watch: &Watch,
        audit: &Audit,
        share_out: ShareOut,
    ) -> Result<Vec<Counts>, Stop>;
}

/// For trees of one depth.
pub fn count_shared(
    host: &CpuBackend,
    trees: &[Tree],
    plies_left: u8,
    watch: &Watch,
    audit: &Audit,
    share_out: &mut dyn FnMut(&SharedLevel) -> Result<(), Stop>,
) -> Result<Vec<Counts>, Stop> {
    let roots = Vec::from_iter(trees.iter().map(|tree| &tree.roots[..]));
    let depth = trees.first().map_or(0, |tree| tree.depth);
    let query = Query { roots: Roots::Listed(&roots), depth, metric: Default::default() };
    host.count_shared(query, plies_left, watch, audit, share_out)
}

impl Host for CpuBackend {
    fn share(
        &self,
        forest: &[Tree],
        plies_left: u8,
        watch: &Watch,
        audit: &Audit,
        share_out: ShareOut,
    ) -> Result<Vec<Counts>, Stop> {
        count_shared(self, forest, plies_left, watch, audit, &mut |level| share_out(level))
    }
}

impl PieceSource for SharedLevel<'_> {
    fn total(&self) -> u64 {
        self.parcels.total()
    }

    fn left(&self) -> u64 {
        self.parcels.left()
    }

    fn take(&self, size: u64, metric: Metric) -> Result<Option<WorkPiece>, Stop> {
        // Cutting a group loses merging, so a piece may run over to end with one.
        let Some(piece) = self.parcels.take(size as usize, 2 * size as usize)? else { return Ok(None) };
        let (indices, trees) = self.trees(&piece)?.into_iter().unzip();
        Ok(Some(WorkPiece { metric, trees, indices, size: piece.size() as u64, share: self.fraction(&piece) }))
    }

    fn count_on_host(&self) -> Result<(), Stop> {
        self.count_on_cpu(&self.parcels)
    }
}
