//! The kinds of move at a tree's last ply, as the Chess Programming Wiki's tables define them.

use super::{Stop, add_weighted};
use crate::chess::{Move, MoveKind, Square};
use crate::reference::Mailbox;

/// Captures include en passant, and checks include mates. Discovered and double checks exclude
/// mates and each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Stats {
    pub nodes: u128,
    pub captures: u128,
    pub en_passant: u128,
    pub castles: u128,
    pub promotions: u128,
    pub checks: u128,
    pub discovered_checks: u128,
    pub double_checks: u128,
    pub checkmates: u128,
}

impl Stats {
    /// The fields' names, in their order.
    pub const NAMES: [&str; 9] = [
        "nodes",
        "captures",
        "en_passant",
        "castles",
        "promotions",
        "checks",
        "discovered_checks",
        "double_checks",
        "checkmates",
    ];

    pub fn columns(self) -> [u128; 9] {
        bytemuck::cast(self)
    }

    pub fn from_columns(columns: [u128; 9]) -> Stats {
        bytemuck::cast(columns)
    }

    pub fn add_weighted(&mut self, weight: u128, other: &Stats) -> Result<(), Stop> {
        let totals: &mut [u128; 9] = bytemuck::cast_mut(self);
        totals.iter_mut().zip(other.columns()).try_for_each(|(total, count)| add_weighted(total, weight, count))
    }
}

/// The kinds of the legal moves of one position, by the reference generator.
pub fn reference_stats(board: &Mailbox) -> Stats {
    let mut stats = Stats::default();
    board.for_each_successor(&mut |played, child| {
        let checkers = child.checkers();
        let is_mate = !checkers.is_empty() && child.successors().is_empty();
        let is_en_passant = played.kind == MoveKind::EnPassant;
        let is_castle = played.kind == MoveKind::Castle;
        stats.nodes += 1;
        stats.captures += u128::from(is_en_passant || !is_castle && board.is_occupied(played.to));
        stats.en_passant += u128::from(is_en_passant);
        stats.castles += u128::from(is_castle);
        stats.promotions += u128::from(played.promotion().is_some());
        stats.checks += u128::from(!checkers.is_empty());
        stats.discovered_checks += u128::from(!is_mate && matches!(checkers[..], [only] if only != arrival(played)));
        stats.double_checks += u128::from(!is_mate && checkers.len() > 1);
        stats.checkmates += u128::from(is_mate);
    });
    stats
}

/// Where a moved piece could give a direct check from: for castling, the rook's new square.
fn arrival(played: Move) -> Square {
    played.wing().map_or(played.to, |wing| wing.destinations(played.from.rank()).1)
}
