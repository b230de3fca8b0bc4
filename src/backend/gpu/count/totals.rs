//! A piece's totals on the device, and the check that no path was lost on the way to them.
//!
//! Each level has two columns: the paths that it holds, and their moves. The last level has more:
//! the replies to those moves, or their kinds. A level that is merged across trees has one sum in each,
//! and the trees' own counts come to further columns as they are passed up.

use super::assignment::{Assignment, GATHERED_PLIES, Metric, paths};
use super::layout::{Params, Total};
use crate::backend::cpu::SHALLOW_TREES_AT_ONCE;
use crate::backend::{Root, Stats, Stop};
use crate::gpu::Device;

/// Of those that each submission brings back.
pub const MOST_ROWS: usize = 4096;
/// With fewer trees than this, each gets several rows.
const AMPLE_ROWS: usize = 64;
/// After the real columns, for what is measured a second time.
const SPARE_COLUMNS: usize = 3;

pub struct Totals {
    pub buffer: wgpu::Buffer,
    rows: usize,
    stripes: usize,
    columns: usize,
    /// The column that holds the nodes of the last ply.
    nodes: usize,
    last_ply_apart: u8,
    merges_trees: bool,
}

/// How many trees of `depth` may share a piece, for its totals to take a small part of `memory`.
pub fn most_trees(depth: u8, memory: u64, merges_trees: bool) -> usize {
    let row_bytes = (2 * usize::from(depth) + Stats::COLUMNS + SPARE_COLUMNS) * size_of::<Total>();
    (memory as usize / 16 / row_bytes).clamp(1, if merges_trees { SHALLOW_TREES_AT_ONCE } else { MOST_ROWS })
}

impl Totals {
    pub fn new(device: &Device, piece: &Assignment) -> Result<Totals, Stop> {
        let stripes = 1 << (AMPLE_ROWS / piece.trees.len().max(1)).max(1).ilog2();
        let rows = piece.trees.len() * stripes;
        let moves = 2 * usize::from(piece.last_ply()) + 1;
        let (columns, nodes) = match piece.metric {
            Metric::Nodes if piece.merges_trees => (moves + 1 + usize::from(GATHERED_PLIES), moves + 1),
            Metric::Nodes => (moves + 2, moves + usize::from(piece.depth > 1)),
            Metric::Kinds => (moves + Stats::COLUMNS, moves),
        };
        let buffer = device.buffer::<Total>(rows * (columns + SPARE_COLUMNS))?;
        let (last_ply_apart, merges_trees) = (piece.last_ply_apart(), piece.merges_trees);
        Ok(Totals { buffer, rows, stripes, columns, nodes, last_ply_apart, merges_trees })
    }

    /// The parameters for a stage that adds to the columns of the level at `ply`.
    pub fn params(&self, ply: u8) -> Params {
        let is_common = ply > self.last_ply_apart;
        let stripes = if is_common { self.common_stripes() } else { self.stripes } as u32;
        let (column, rows) = (2 * u32::from(ply), self.rows as u32);
        Params { column, rows, stripes, keeps_counts: is_common.into(), ..Params::default() }
    }

    /// The parameters for passing counts up to the level at `ply`.
    pub fn gathering_params(&self, ply: u8) -> Params {
        Params { column: self.nodes as u32 + 1, ..self.params(ply) }
    }

    fn common_stripes(&self) -> usize {
        1 << self.rows.clamp(1, AMPLE_ROWS).ilog2()
    }

    /// The parameters for a stage whose sums are not wanted.
    pub fn discarding_params(&self) -> Params {
        Params { column: self.columns as u32, ..self.params(0) }
    }

    pub fn bytes(&self) -> u64 {
        self.buffer.size()
    }

    pub fn download(&self, device: &Device) -> Result<Vec<Total>, Stop> {
        device.read(&self.buffer, 0..self.rows * self.columns)
    }

    /// Where in the buffer the nodes of the last ply are, for showing progress.
    pub fn node_bytes(&self) -> std::ops::Range<u64> {
        let (first, rows) = (self.nodes * self.rows, if self.merges_trees { self.common_stripes() } else { self.rows });
        (first * size_of::<Total>()) as u64..((first + rows) * size_of::<Total>()) as u64
    }

    /// None if it passes 2^128.
    pub fn sum(&self, totals: &[Total], tree: usize, column: usize) -> Option<u128> {
        Total::sum(&totals[column * self.rows + tree * self.stripes..][..self.stripes])
    }

    /// For each tree: its nodes from ply 1 on, or its columns of statistics.
    pub fn results(&self, totals: &[Total], device: &Device, piece: &Assignment) -> Result<Vec<Vec<u128>>, Stop> {
        let lost = |ply: usize| device.failure(format_args!("paths were lost or gained at ply {ply}"));
        let (apart, depth) = (usize::from(self.last_ply_apart), usize::from(piece.depth));
        // For each ply from 1 on: the column that the stages on the way down add to, and the one that is by tree.
        let downward = |ply: usize| (2 * ply - 1).min(self.nodes);
        let by_tree = |ply: usize| {
            if self.merges_trees && ply > apart + 1 { self.nodes + ply - apart - 1 } else { downward(ply) }
        };
        // The trees together may have more than 2^128 paths.
        let of_all = |column: usize| {
            totals[column * self.rows..][..self.rows].iter().map(Total::wrapped).fold(0, u128::wrapping_add)
        };
        let is_sound = |&ply: &usize| {
            let is_held = ply > piece.last_ply().into() || of_all(2 * ply) == of_all(downward(ply));
            is_held && of_all(by_tree(ply)) == of_all(downward(ply))
        };
        if let Some(ply) = (apart + 1..=depth).find(|ply| self.merges_trees && !is_sound(ply)) {
            return Err(lost(ply));
        }
        let read_tree = |(tree, roots): (usize, &&[Root])| {
            let column = |column| self.sum(totals, tree, column).ok_or(Stop::Overflow);
            for ply in 0..=apart {
                let expected = if ply == 0 { paths(roots)? } else { column(downward(ply))? };
                if column(2 * ply).ok() != Some(expected) {
                    return Err(lost(ply));
                }
            }
            match piece.metric {
                Metric::Nodes => (1..=depth).map(by_tree).map(column).collect(),
                Metric::Kinds => (self.nodes..self.columns).map(column).collect(),
            }
        };
        piece.trees.iter().enumerate().map(read_tree).collect()
    }
}
