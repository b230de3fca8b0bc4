//! Which moves to try first. The order changes the time that a proof takes, never its result.

use super::node::{PackedBoard, THEM, US};
use crate::chess::{Bitboard, Move, Role, attacks};

const CHECK: i32 = 900;
/// For each move that answers the check.
const EVASION: i32 = -40;
const FLIGHT: i32 = 40;
/// For each move that the attacker keeps, and for each piece.
const ENEMY_MOVE: i32 = -16;
const ENEMY_PIECE: i32 = -96;
const CAPTURE: i32 = 360;
const HISTORY_LIMIT: i32 = 160;

/// How well each defence has done so far, by role and target square.
pub struct History([[i16; 64]; 6]);

impl History {
    pub fn new() -> History {
        History([[0; 64]; 6])
    }

    /// Moves the score a share of the way to its limit, so that recent results count most.
    pub fn note(&mut self, played: Move, held: bool) {
        let score = &mut self.0[played.role.index()][played.to.index()];
        let limit = if held { HISTORY_LIMIT } else { -HISTORY_LIMIT };
        *score += ((limit - i32::from(*score)) / 16) as i16;
    }

    #[inline(always)]
    pub fn of(&self, played: Move) -> i32 {
        i32::from(self.0[played.role.index()][played.to.index()])
    }
}

/// Attacks that leave the defender few moves are the likeliest to mate, and the quickest to prove.
pub fn attack_score(child: &PackedBoard) -> i32 {
    -((child.count_moves() + 2 * child.flights(US).len()) as i32)
}

/// Every move of the attacker must be refuted, so the best defences leave it few, and free the king.
pub fn defence_score(child: &PackedBoard) -> i32 {
    let mut score = FLIGHT * child.flights(THEM).len() as i32;
    if child.checkers(US).any() {
        score += CHECK + EVASION * child.count_moves() as i32;
    }
    for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
        for from in child.ours(role) {
            score += ENEMY_PIECE + ENEMY_MOVE * (child.reach(role, from) & !child.side(US)).len() as i32;
        }
    }
    score
}

/// Finds checks and captures without making moves, for nodes too near the end to repay more.
pub struct QuickScorer {
    checks: [Bitboard; 6],
    pieces: Bitboard,
    queens: Bitboard,
}

impl QuickScorer {
    #[inline(always)]
    pub fn new(node: &PackedBoard) -> QuickScorer {
        let (king, occupied) = (node.king(THEM), node.occupied());
        let (diagonal, straight) = (attacks::bishop(king, occupied), attacks::rook(king, occupied));
        let checks = [
            attacks::pawn(THEM, king),
            attacks::knight(king),
            diagonal,
            straight,
            diagonal | straight,
            Bitboard::EMPTY,
        ];
        QuickScorer { checks, pieces: node.side(THEM) & !node.all(Role::Pawn), queens: node.all(Role::Queen) }
    }

    #[inline(always)]
    pub fn score(&self, played: Move) -> i32 {
        let lands_on = |squares: Bitboard| i32::from(squares.contains(played.to));
        CHECK * lands_on(self.checks[played.promotion().unwrap_or(played.role).index()])
            + CAPTURE * (lands_on(self.pieces) + lands_on(self.queens))
    }
}
