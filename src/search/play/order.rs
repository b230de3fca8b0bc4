//! Trying the likeliest moves first.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;

use crate::chess::{Bitboard, Move, MoveKind, MoveList, MoveSet, Position, Role};

/// What each role is worth in an exchange.
pub const WORTH: [i32; 6] = [100, 320, 320, 500, 950, 10_000];

/// The material that `played` wins if nothing is taken back.
#[inline]
pub fn gain(position: &Position, played: Move) -> i32 {
    let worth = |role: Role| WORTH[role.index()];
    position.captured_by(played).map_or(0, worth) + played.promotion().map_or(0, |new| worth(new) - worth(Role::Pawn))
}

/// Whether `played` wins at least `threshold` once both sides have captured on its square for as
/// long as that pays. Pins are ignored.
pub fn exchange_wins(position: &Position, played: Move, threshold: i32) -> bool {
    let mut surplus = gain(position, played) - threshold;
    if surplus < 0 || played.kind == MoveKind::Castle {
        return surplus >= 0;
    }
    let board = position.board();
    let mut occupied = board.occupied() ^ Bitboard::of(played.from);
    let (mut exposed, mut taker) = (played.promotion().unwrap_or(played.role), !position.turn());
    // `surplus` belongs to the side that captured last, which wins if the exchange stops here.
    while surplus < WORTH[exposed.index()] {
        let attackers = board.attackers(played.to, taker, occupied) & occupied;
        let cheapest = Role::ALL.into_iter().find_map(|role| Some((role, (attackers & board.by_role(role)).lowest()?)));
        let Some((role, square)) = cheapest else { break };
        surplus = WORTH[exposed.index()] - surplus - 1;
        occupied ^= Bitboard::of(square);
        (exposed, taker) = (role, !taker);
    }
    taker != position.turn()
}

/// Moves, handed out from the highest rank down. Sorting is lazy, since most lists are cut short.
#[derive(Default)]
pub struct Ranked {
    pub moves: MoveList,
    ranks: ArrayVec<i32, 720>,
}

impl Ranked {
    /// Adds the legal moves to the squares that `targets` picks from each set. Returns whether
    /// there is any legal move at all.
    #[inline]
    pub fn gather(&mut self, position: &Position, mut targets: impl FnMut(&MoveSet) -> Bitboard) -> bool {
        let mut can_move = false;
        let _ = position.visit_moves(|set| {
            can_move = true;
            MoveSet { targets: set.targets & targets(&set), ..set }.append_to(&mut self.moves);
            ControlFlow::Continue(())
        });
        can_move
    }

    #[inline]
    pub fn rank(&mut self, rank: impl FnMut(Move) -> i32) {
        self.ranks.extend(self.moves.iter().copied().map(rank));
    }

    #[inline]
    pub fn take_best(&mut self) -> Option<Move> {
        let highest = self.ranks.iter().copied().max()?;
        let index = self.ranks.iter().position(|&rank| rank == highest)?;
        self.ranks.swap_remove(index);
        Some(self.moves.swap_remove(index))
    }
}

/// The squares on which the moves of `set` capture or promote.
#[inline]
pub fn noisy_targets(position: &Position, set: &MoveSet) -> Bitboard {
    let theirs = position.board().by_color(!position.turn());
    match (set.kind, set.role) {
        (MoveKind::EnPassant, _) => Bitboard::FULL,
        (_, Role::Pawn) => theirs | Bitboard::BACK_RANKS,
        _ => theirs,
    }
}

/// The most valuable victim first, and then the cheapest attacker.
#[inline]
pub fn capture_rank(gain: i32, played: Move) -> i32 {
    gain * 8 - played.role.index() as i32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::{fen, uci};

    #[test]
    fn exchanges_count_the_pieces_behind() {
        for (text, capture, worth) in [
            ("4k3/8/2p5/3p4/8/8/3R4/4K3 w - - 0 1", "d2d5", -400),
            ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", 100),
            ("8/8/4k3/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", 100),
            ("3rk3/3r4/8/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", -400),
        ] {
            let position = fen::position(text);
            let played = uci::find(&position, capture).unwrap();
            assert!(exchange_wins(&position, played, worth) && !exchange_wins(&position, played, worth + 1), "{text}");
        }
    }
}
