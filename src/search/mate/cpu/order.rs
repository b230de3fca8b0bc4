//! Which moves to try first. The order changes the time that a proof takes, never its result.

use super::node::{Node, THEM, US};
use crate::chess::{Bitboard, Move, Role, attacks};

const HISTORY_LIMIT: i32 = 1024;

/// How well each defence has done so far, by role and target square.
pub struct History([[i16; 64]; 6]);

impl History {
    pub fn new() -> History {
        History([[0; 64]; 6])
    }

    /// Moves the score a share of the way to its limit, so that recent results count most.
    pub fn note(&mut self, played: Move, held: bool) {
        let score = &mut self.0[played.role.index()][played.to.index()];
        let goal = if held { HISTORY_LIMIT } else { -HISTORY_LIMIT };
        *score += ((goal - i32::from(*score)) / 16) as i16;
    }

    fn of(&self, played: Move) -> i32 {
        i32::from(self.0[played.role.index()][played.to.index()])
    }
}

/// Attacks that leave the defender few moves are the likeliest to mate, and the quickest to prove.
#[inline(always)]
pub fn attack_score(child: &Node) -> i32 {
    -(child.count_moves() as i32 + 2 * child.flights(US).count() as i32)
}

/// Every move of the attacker must be refuted, so the best defences leave it few, and free the king.
#[inline(always)]
pub fn defence_score(child: &Node, played: Move, history: &History) -> i32 {
    80 * child.flights(THEM).count() as i32 - 16 * child.count_moves() as i32 + history.of(played) / 16
}

/// Guesses at [`defence_score`] without making moves, for nodes too near the end to repay it.
pub struct Glance {
    checks: [Bitboard; 6],
    victims: [Bitboard; 2],
}

impl Glance {
    #[inline(always)]
    pub fn at(node: &Node) -> Glance {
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
        Glance { checks, victims: [node.side(THEM) & !node.all(Role::Pawn), node.all(Role::Queen)] }
    }

    #[inline(always)]
    pub fn score(&self, played: Move, history: &History) -> i32 {
        let checks = self.checks[played.promotion().unwrap_or(played.role).index()].contains(played.to);
        let takes = self.victims.iter().filter(|victims| victims.contains(played.to)).count();
        400 * i32::from(checks) + 160 * takes as i32 + history.of(played) / 16
    }
}
