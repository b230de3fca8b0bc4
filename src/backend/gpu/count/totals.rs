//! A piece's totals on the device, and the check that no path was lost on the way to them.
//!
//! Each level has two columns: the paths that it holds, and their moves. The last level has more:
//! the replies to those moves, or their kinds.

use super::assignment::{Assignment, Metric, paths};
use super::layout::{Params, Total};
use crate::backend::{Root, Stats, Stop};
use crate::gpu::Device;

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
}

/// How many trees of `depth` may share a piece, for its totals to take a small part of `memory`.
pub fn most_trees(depth: u8, memory: u64) -> usize {
    let row_bytes = (2 * usize::from(depth) + Stats::NAMES.len() + SPARE_COLUMNS) * size_of::<Total>();
    (memory as usize / 16 / row_bytes).clamp(1, MOST_ROWS)
}

impl Totals {
    pub fn new(device: &Device, piece: &Assignment) -> Result<Totals, Stop> {
        let stripes = 1 << (AMPLE_ROWS / piece.trees.len().max(1)).max(1).ilog2();
        let rows = piece.trees.len() * stripes;
        let moves = 2 * usize::from(piece.last_ply()) + 1;
        let (columns, nodes) = match piece.metric {
            Metric::Nodes => (moves + 2, moves + usize::from(piece.depth > 1)),
            Metric::Kinds => (moves + Stats::NAMES.len(), moves),
        };
        Ok(Totals { buffer: device.buffer::<Total>(rows * (columns + SPARE_COLUMNS))?, rows, stripes, columns, nodes })
    }

    /// The parameters for a stage that adds to the columns of the level at `ply`.
    pub fn params(&self, ply: u8) -> Params {
        Params { column: 2 * u32::from(ply), rows: self.rows as u32, stripes: self.stripes as u32, ..Params::default() }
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
        let column = (self.rows * size_of::<Total>()) as u64;
        self.nodes as u64 * column..(self.nodes as u64 + 1) * column
    }

    /// None if it passes 2^128.
    pub fn sum(&self, totals: &[Total], tree: usize, column: usize) -> Option<u128> {
        Total::sum(&totals[column * self.rows + tree * self.stripes..][..self.stripes])
    }

    /// For each tree: its nodes from ply 1 on, or its columns of statistics.
    pub fn results(&self, totals: &[Total], device: &Device, piece: &Assignment) -> Result<Vec<Vec<u128>>, Stop> {
        let last = 2 * usize::from(piece.last_ply());
        let read_tree = |(tree, roots): (usize, &&[Root])| {
            let column = |column| self.sum(totals, tree, column).ok_or(Stop::Overflow);
            for held in (0..=last).step_by(2) {
                let expected = if held == 0 { paths(roots)? } else { column(held - 1)? };
                if column(held).ok() != Some(expected) {
                    return Err(device.failure(format_args!("paths were lost or gained at ply {}", held / 2)));
                }
            }
            match piece.metric {
                Metric::Nodes => (1..last).step_by(2).chain(last + 1..=self.nodes).map(column).collect(),
                Metric::Kinds => (last + 1..self.columns).map(column).collect(),
            }
        };
        piece.trees.iter().enumerate().map(read_tree).collect()
    }
}
