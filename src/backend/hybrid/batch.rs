//! The totals of one batch of trees, and the pieces that are still missing from them.

use std::sync::Arc;

use super::level::{Rows, WorkPiece};
use crate::backend::gpu::count::Metric;
use crate::backend::{Stats, Stop, Watch, add_weighted};

struct OpenPiece {
    piece: Arc<WorkPiece>,
    /// The share of it, and the nodes, that the watch has been told of.
    reported: (f64, f64),
}

pub struct Batch<'a> {
    pub metric: Metric,
    pub watch: &'a Watch,
    pub totals: Rows,
    open: Vec<OpenPiece>,
}

impl<'a> Batch<'a> {
    /// For trees of these `depths`.
    pub fn new(metric: Metric, depths: &[u8], watch: &'a Watch) -> Batch<'a> {
        let columns = |depth: u8| if metric == Metric::Nodes { usize::from(depth) + 1 } else { Stats::COLUMNS };
        Batch { metric, watch, totals: depths.iter().map(|&depth| vec![0; columns(depth)]).collect(), open: Vec::new() }
    }

    pub fn open(&mut self, piece: WorkPiece) -> Arc<WorkPiece> {
        let piece = Arc::new(piece);
        self.open.push(OpenPiece { piece: piece.clone(), reported: (0.0, 0.0) });
        piece
    }

    pub fn open_pieces(&self) -> impl Iterator<Item = &Arc<WorkPiece>> {
        self.open.iter().map(|open| &open.piece)
    }

    /// Passes on the progress of one who counts `piece`, if that is ahead of any other's.
    pub fn report(&mut self, piece: &Arc<WorkPiece>, (share, nodes): (f64, f64)) {
        if let Some(open) = self.open.iter_mut().find(|open| Arc::ptr_eq(&open.piece, piece)) {
            let (before, now) = (open.reported, (open.reported.0.max(share.min(1.0)), open.reported.1.max(nodes)));
            self.watch.advance((now.0 - before.0) * piece.share, now.1 - before.1);
            open.reported = now;
        }
    }

    /// Adds the first result for `piece`, and gives its nodes. A later result, or one from an earlier batch, adds
    /// nothing.
    pub fn close(&mut self, piece: &Arc<WorkPiece>, rows: Result<Rows, Stop>) -> Result<f64, Stop> {
        let Some(index) = self.open.iter().position(|open| Arc::ptr_eq(&open.piece, piece)) else { return Ok(0.0) };
        let rows = rows?;
        let nodes = last_ply(self.metric, &rows);
        self.report(piece, (1.0, nodes));
        self.open.swap_remove(index);
        self.add(piece.indices.iter().copied(), rows).map(|()| nodes)
    }

    /// A piece's rows begin at its own roots, so they line up with the totals at the end.
    pub fn add(&mut self, indices: impl Iterator<Item = usize>, rows: Rows) -> Result<(), Stop> {
        indices.zip(rows).try_for_each(|(index, row)| {
            let mut columns = self.totals[index].iter_mut().rev().zip(row.into_iter().rev());
            columns.try_for_each(|(total, count)| add_weighted(total, 1, count))
        })
    }
}

/// The nodes of the last ply of all the trees.
pub fn last_ply(metric: Metric, rows: &Rows) -> f64 {
    rows.iter()
        .filter_map(|row| if metric == Metric::Nodes { row.last() } else { row.first() })
        .map(|&nodes| nodes as f64)
        .sum()
}
