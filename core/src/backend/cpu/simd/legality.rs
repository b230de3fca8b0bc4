//! What checks and pins leave the side to move, worked out for all its pieces at once.
//!
//! Work is skipped when no lane has the pieces for it. Neighbouring lanes hold related positions,
//! so those branches are well predicted.

use super::boards::{Boards, Castling};
use super::lanes::Lanes;
use super::rays::{
    EAST, NORTH, NORTH_EAST, NORTH_WEST, RaysFrom, around, axis_index, knight_attacks, ray, rays, sideways, step,
};
use crate::chess::Bitboard;

pub struct Legality<L> {
    pub king: L,
    pub checkers: L,
    /// What the opponent attacks near our king, once that is lifted off the board.
    pub attacked: L,
    /// Where the other pieces may go: anywhere not ours, or what answers the one check.
    pub allowed: L,
    /// Our pieces that are pinned to no line.
    pub unpinned: L,
    /// For each axis, the squares that both the king and an enemy slider see along it.
    king_lines: [L; 4],
    /// Enemy knights and pawns that give check.
    leaper_checkers: L,
}

/// The targets of pawn moves, promotions among them.
pub struct PawnMoves<L> {
    pub single: L,
    pub double: L,
    pub north_west: L,
    pub north_east: L,
}

impl<L: Lanes> Legality<L> {
    #[inline(always)]
    pub fn of(boards: &Boards<L>) -> Legality<L> {
        let (us, them, empty) = (boards.us(), boards.them(), !boards.occupied());
        let king = boards.kings() & us;
        let none = king.constant(0);
        let pawns = boards.pawns() & them;
        let mut legality = Legality {
            king,
            checkers: none,
            attacked: around(boards.kings() & them) | sideways(pawns).shift(-NORTH),
            allowed: none,
            unpinned: none,
            king_lines: [none; 4],
            leaper_checkers: sideways(king).shift(NORTH) & pawns,
        };

        let knights = boards.knights() & them;
        if knights.any() {
            legality.attacked = legality.attacked | knight_attacks(knights);
            legality.leaper_checkers = legality.leaper_checkers | knight_attacks(king) & knights;
        }
        let mut checkers = legality.leaper_checkers;
        let sight = RaysFrom::new(king, !empty);
        // While their sliders are all above the king, as in most openings, none bears on it from below.
        let not_above = king.shift(NORTH).minus_one();
        let straight = boards.straight_sliders() & them;
        if straight.any() {
            checkers =
                checkers | legality.scan(straight, empty, &sight, EAST) | legality.scan(straight, empty, &sight, -EAST);
            checkers = checkers | legality.scan(straight, empty, &sight, -NORTH);
            if (straight & not_above).any() {
                checkers = checkers | legality.scan(straight, empty, &sight, NORTH);
            }
        }
        let diagonal = boards.diagonal_sliders() & them;
        if diagonal.any() {
            checkers = checkers | legality.scan(diagonal, empty, &sight, -NORTH_WEST);
            checkers = checkers | legality.scan(diagonal, empty, &sight, -NORTH_EAST);
            if (diagonal & not_above).any() {
                checkers = checkers | legality.scan(diagonal, empty, &sight, NORTH_WEST);
                checkers = checkers | legality.scan(diagonal, empty, &sight, NORTH_EAST);
            }
        }

        // A square of these lines is a pinned piece if it is ours, and blocks a check if it is empty.
        let [rank, file, falling, rising] = legality.king_lines;
        let king_lines = rank | file | falling | rising;
        let answers = (checkers | king_lines & empty).unless(checkers & checkers.minus_one());
        legality.checkers = checkers;
        legality.allowed = checkers.choose(answers, !us);
        legality.unpinned = us & !king_lines;
        legality
    }

    /// Follows the enemy's `sliders` in one direction, and returns those that give check.
    #[inline(always)]
    fn scan(&mut self, sliders: L, empty: L, sight: &RaysFrom<L>, direction: i32) -> L {
        let (attacks, (seen, _)) = (ray(sliders, empty | self.king, direction), sight.toward(-direction));
        self.attacked = self.attacked | attacks;
        let line = &mut self.king_lines[axis_index(direction.abs())];
        *line = *line | attacks & seen;
        seen & sliders
    }

    /// Those of our `pieces` that no pin keeps from moving along `axis`.
    #[inline(always)]
    pub fn free_along(&self, pieces: L, axis: i32) -> L {
        pieces & (self.unpinned | self.king_lines[axis_index(axis)])
    }

    #[inline(always)]
    pub fn king_steps(&self, boards: &Boards<L>) -> L {
        around(self.king) & !(boards.us() | self.attacked)
    }

    #[inline(always)]
    pub fn pawn_moves(&self, boards: &Boards<L>) -> PawnMoves<L> {
        let (pawns, empty) = (boards.pawns() & boards.ours, !boards.occupied());
        let victims = boards.them() & self.allowed;
        let single = self.free_along(pawns, NORTH).shift(NORTH) & empty;
        PawnMoves {
            single: single & self.allowed,
            double: single.shift(NORTH) & empty & self.allowed & Bitboard::rank(3).0,
            north_west: step(self.free_along(pawns, NORTH_WEST), NORTH_WEST) & victims,
            north_east: step(self.free_along(pawns, NORTH_EAST), NORTH_EAST) & victims,
        }
    }

    /// The rook of `castling`, in the lanes where it is legal.
    #[inline(always)]
    pub fn castling_rook(&self, boards: &Boards<L>, castling: &Castling<L>) -> L {
        // In Chess960 a pinned rook would leave the king in check on its new square.
        let obstacles = castling.gaps & boards.occupied() | castling.king_path & self.attacked;
        (castling.rook & self.unpinned).unless(obstacles)
    }

    /// Our pawns that may capture en passant. Two pawns leave their squares and one arrives, so
    /// the king's safety is worked out afresh.
    #[inline(always)]
    pub fn en_passant_capturers(&self, boards: &Boards<L>) -> L {
        let target = boards.en_passant();
        let victim = target.shift(-NORTH);
        let mut candidates = sideways(victim) & boards.pawns() & boards.ours;
        let mut capturers = target.constant(0);
        while candidates.any() {
            let capturer = candidates.pop();
            let open = (!boards.occupied() | capturer | victim) & !target;
            let straight = rays(self.king, open, EAST) | rays(self.king, open, NORTH);
            let diagonal = rays(self.king, open, NORTH_WEST) | rays(self.king, open, NORTH_EAST);
            let sliders = straight & boards.straight_sliders() | diagonal & boards.diagonal_sliders();
            capturers = capturers | capturer.unless(sliders & !boards.ours | self.leaper_checkers & !victim);
        }
        capturers
    }
}
