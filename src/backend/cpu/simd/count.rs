//! Counting legal moves set-wise: no table, and no loop over pieces.

use super::boards::{Boards, Castling};
use super::lanes::Lanes;
use super::legality::Legality;
use super::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, jump_halves, ray};
use crate::chess::Bitboard;

/// The number of legal moves in each lane.
#[inline(always)]
pub fn count_moves<L: Lanes>(boards: &Boards<L>) -> L {
    let legality = Legality::of(boards);
    let mut total = legality.king_steps(boards).count();

    if (boards.pawns() & boards.ours).any() {
        total = total + pawn_moves(boards, &legality);
    }
    let knights = boards.knights() & legality.unpinned;
    if knights.any() {
        for (half, ranks) in jump_halves(knights) {
            total = total
                + (half.shift(ranks) & legality.allowed).count()
                + (half.shift(-ranks) & legality.allowed).count();
        }
    }
    let straight = boards.straight_sliders() & boards.ours;
    if straight.any() {
        total = total + slides(straight, boards, &legality, EAST) + slides(straight, boards, &legality, NORTH);
        let rooks = boards.castling_rooks() & boards.ours;
        if rooks.any() {
            let [kingside, queenside] = Castling::wings(legality.king, rooks, 0);
            total = total
                + (legality.castling_rook(boards, &kingside) | legality.castling_rook(boards, &queenside)).count();
        }
    }
    let diagonal = boards.diagonal_sliders() & boards.ours;
    if diagonal.any() {
        total =
            total + slides(diagonal, boards, &legality, NORTH_WEST) + slides(diagonal, boards, &legality, NORTH_EAST);
    }
    total
}

#[inline(always)]
fn slides<L: Lanes>(sliders: L, boards: &Boards<L>, legality: &Legality<L>, axis: i32) -> L {
    let (free, empty) = (legality.free_along(sliders, axis), !boards.occupied());
    (ray(free, empty, axis) & legality.allowed).count() + (ray(free, empty, -axis) & legality.allowed).count()
}

#[inline(always)]
fn pawn_moves<L: Lanes>(boards: &Boards<L>, legality: &Legality<L>) -> L {
    let moves = legality.pawn_moves(boards);
    let mut total = (moves.single | moves.double).count() + moves.north_west.count() + moves.north_east.count();
    let last_rank = Bitboard::rank(7).0;
    if ((moves.single | moves.north_west | moves.north_east) & last_rank).any() {
        // Each set gets a rank of its own, so that one count serves all three.
        let by_set = moves.single & last_rank
            | (moves.north_west & last_rank).shift(-8)
            | (moves.north_east & last_rank).shift(-16);
        let promoting = by_set.count();
        total = total + promoting + promoting + promoting;
    }
    if boards.en_passant().any() {
        total = total + legality.en_passant_capturers(boards).count();
    }
    total
}
