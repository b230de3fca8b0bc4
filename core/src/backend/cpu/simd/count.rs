//! Counting legal moves set-wise: no table, and no loop over pieces.

use super::boards::{Boards, Castling};
use super::lanes::Lanes;
use super::legality::{Legality, PawnMoves};
use super::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, knight_attacks, ray};
use crate::chess::Bitboard;

/// The number of legal moves in each lane.
#[inline(always)]
pub fn count_legal_moves<L: Lanes>(boards: &Boards<L>, legality: &Legality<L>) -> L {
    let mut total = king_moves(boards, legality);
    if boards.en_passant().any() {
        total = total + legality.en_passant_capturers(boards).count();
    }
    total + other_moves(boards, legality)
}

/// The king's steps and castling.
#[inline(always)]
fn king_moves<L: Lanes>(boards: &Boards<L>, legality: &Legality<L>) -> L {
    let mut targets = legality.king_steps(boards);
    let rooks = boards.castling_rooks() & boards.ours;
    if rooks.any() {
        for castling in &Castling::wings(legality.king, rooks, 0) {
            targets = targets | legality.castling_rook(boards, castling);
        }
    }
    targets.count()
}

/// All moves but the king's and en passant.
#[inline(always)]
fn other_moves<L: Lanes>(boards: &Boards<L>, legality: &Legality<L>) -> L {
    let mut total = boards.ours.constant(0);
    if (boards.pawns() & boards.ours).any() {
        total = count_pawn_moves(&legality.pawn_moves(boards));
    }
    let knights = boards.knights() & legality.unpinned;
    if knights.any() {
        total = total + knight_moves(knights, legality.allowed);
    }
    let straight = boards.straight_sliders() & boards.ours;
    if straight.any() {
        total = total + slides(straight, boards, legality, EAST) + slides(straight, boards, legality, NORTH);
    }
    let diagonal = boards.diagonal_sliders() & boards.ours;
    if diagonal.any() {
        total = total + slides(diagonal, boards, legality, NORTH_WEST) + slides(diagonal, boards, legality, NORTH_EAST);
    }
    total
}

#[inline(always)]
fn slides<L: Lanes>(sliders: L, boards: &Boards<L>, legality: &Legality<L>, axis: i32) -> L {
    let (free, empty) = (legality.free_along(sliders, axis), !boards.occupied());
    (ray(free, empty, axis) & legality.allowed).count() + (ray(free, empty, -axis) & legality.allowed).count()
}

/// Two knights at a time are cheaper than a count for each of the eight jumps.
#[inline(always)]
fn knight_moves<L: Lanes>(mut knights: L, allowed: L) -> L {
    let mut total = knights.constant(0);
    loop {
        total = total
            + (knight_attacks(knights.pop()) & allowed).count()
            + (knight_attacks(knights.pop()) & allowed).count();
        if !knights.any() {
            return total;
        }
    }
}

#[inline(always)]
pub fn count_pawn_moves<L: Lanes>(moves: &PawnMoves<L>) -> L {
    let total = (moves.single | moves.double).count() + moves.north_west.count() + moves.north_east.count();
    let last_rank = Bitboard::rank(7).0;
    if !((moves.single | moves.north_west | moves.north_east) & last_rank).any() {
        return total;
    }
    // Each set gets a rank of its own, so that one count serves all three.
    let by_set =
        moves.single & last_rank | (moves.north_west & last_rank).shift(-8) | (moves.north_east & last_rank).shift(-16);
    let promoting = by_set.count();
    total + promoting + promoting + promoting
}
