//! The kinds of move at each ply.

use std::ops::ControlFlow;

use super::host::LastPlies;
use super::totals::roughly;
use super::worker::Worker;
use crate::backend::{Audit, Stats, Stop};
use crate::chess::{Bitboard, MoveKind, MoveList, MoveSet, Piece, Position, Role, attacks};
use crate::frontier::WeightedPositions;

/// One node in so many is offered to the cross-check.
const SAMPLE_ODDS: usize = 64;

pub struct Kinds<'a> {
    pub audit: &'a Audit,
}

impl LastPlies for Kinds<'_> {
    fn finish(&self, worker: &mut Worker, batch: &WeightedPositions, remaining: u8) -> Result<f64, Stop> {
        let mut nodes = 0.0;
        for (position, paths) in batch.iter() {
            worker.totals.add(paths, remaining, &[1])?;
            if remaining == 0 {
                continue;
            }
            let stats = stats_of_moves(&position.unpack());
            if worker.leaf.rng.one_in(SAMPLE_ODDS) && self.audit.is_due() {
                self.audit.check_stats(position, &stats)?;
            }
            worker.totals.add(paths, remaining - 1, &stats.columns().map(|count| count as u64))?;
            nodes += roughly(paths) * stats.nodes as f64;
        }
        Ok(nodes)
    }
}

/// Adds the kinds of the moves of `parents` to the next ply. Its nodes are added by whoever gets the children.
pub fn add_moves(worker: &mut Worker, parents: &WeightedPositions, remaining: u8) -> Result<(), Stop> {
    parents.iter().try_for_each(|(position, paths)| {
        let kinds = Stats { nodes: 0, ..stats_of_moves(&position.unpack()) };
        worker.totals.add(paths, remaining - 1, &kinds.columns().map(|count| count as u64))
    })
}

/// Counts whole sets of moves, and makes only those that might give check.
pub fn stats_of_moves(position: &Position) -> Stats {
    let (board, us) = (position.board(), position.turn());
    let their_king = position.king(!us);
    let uncovering = board.shields(their_king, us);
    let checking_squares = Role::ALL.map(|role| attacks::of(Piece { color: !us, role }, their_king, board.occupied()));
    let mut stats = Stats::default();
    let mut suspects = MoveList::new();
    let _ = position.visit_moves(|set| {
        let count = u128::from(set.count());
        let captures = MoveSet { targets: set.targets & board.by_color(!us), ..set }.count();
        let promotes = set.count() > set.targets.len();
        stats.nodes += count;
        stats.captures += u128::from(captures);
        match set.kind {
            MoveKind::EnPassant => stats.en_passant += count,
            MoveKind::Castle => stats.castles += count,
            _ if promotes => stats.promotions += count,
            _ => {}
        }
        let is_simple = set.kind == MoveKind::Plain && !promotes && !uncovering.contains(set.from);
        let suspect = if is_simple { checking_squares[set.role.index()] } else { Bitboard::FULL };
        MoveSet { targets: set.targets & suspect, ..set }.append_to(&mut suspects);
        ControlFlow::Continue(())
    });
    stats.captures += stats.en_passant;

    for played in suspects {
        let child = position.after(played);
        if !child.is_check() {
            continue;
        }
        stats.checks += 1;
        if !child.has_legal_move() {
            stats.checkmates += 1;
        } else if child.checkers().has_several() {
            stats.double_checks += 1;
        } else if played.kind != MoveKind::Castle && !child.checkers().contains(played.to) {
            stats.discovered_checks += 1;
        }
    }
    stats
}
