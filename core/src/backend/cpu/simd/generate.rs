//! The legal moves of a vector of positions, set by set.

use super::boards::{Boards, Castling};
use super::lanes::Lanes;
use super::legality::Legality;
use super::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, knight_attacks, rays};

/// What a set of moves is, and so what its origins and targets mean.
#[derive(Clone, Copy)]
pub enum SetKind {
    /// One knight or slider.
    Piece,
    King,
    /// The targets of any number of pawns, whose origins go unnamed. On the last rank each is four moves.
    SinglePush,
    NorthWestCapture,
    NorthEastCapture,
    DoublePush,
    /// The roles are swapped: one square to go to, and a set of pawns that may.
    EnPassant,
    /// The king, and the rook as its target.
    Kingside,
    Queenside,
}

impl SetKind {
    pub const ALL: [SetKind; 9] = {
        use SetKind::*;
        [Piece, King, SinglePush, NorthWestCapture, NorthEastCapture, DoublePush, EnPassant, Kingside, Queenside]
    };
}

/// The order of each lane's moves depends on its own position alone.
#[inline(always)]
pub fn for_each_move_set<L: Lanes>(boards: &Boards<L>, legality: &Legality<L>, mut visit: impl FnMut(SetKind, L, L)) {
    let empty = !boards.occupied();
    let mut knights = boards.knights() & legality.unpinned;
    while knights.any() {
        let from = knights.pop();
        visit(SetKind::Piece, from, knight_attacks(from) & legality.allowed);
    }
    let mut sliders = boards.diagonal_sliders() & boards.ours;
    while sliders.any() {
        let from = sliders.pop();
        visit(
            SetKind::Piece,
            from,
            slides(from, empty, legality, NORTH_WEST) | slides(from, empty, legality, NORTH_EAST),
        );
    }
    let mut sliders = boards.straight_sliders() & boards.ours;
    while sliders.any() {
        let from = sliders.pop();
        visit(SetKind::Piece, from, slides(from, empty, legality, EAST) | slides(from, empty, legality, NORTH));
    }
    if (boards.pawns() & boards.ours).any() {
        let (moves, none) = (legality.pawn_moves(boards), empty.constant(0));
        visit(SetKind::SinglePush, none, moves.single);
        visit(SetKind::NorthWestCapture, none, moves.north_west);
        visit(SetKind::NorthEastCapture, none, moves.north_east);
        visit(SetKind::DoublePush, none, moves.double);
        if boards.en_passant().any() {
            visit(SetKind::EnPassant, boards.en_passant(), legality.en_passant_capturers(boards));
        }
    }
    visit(SetKind::King, legality.king, legality.king_steps(boards));
    let rooks = boards.castling_rooks() & boards.ours;
    if rooks.any() {
        let [kingside, queenside] = Castling::wings(legality.king, rooks, 0);
        visit(SetKind::Kingside, legality.king, legality.castling_rook(boards, &kingside));
        visit(SetKind::Queenside, legality.king, legality.castling_rook(boards, &queenside));
    }
}

#[inline(always)]
fn slides<L: Lanes>(from: L, empty: L, legality: &Legality<L>, axis: i32) -> L {
    rays(legality.free_along(from, axis), empty, axis) & legality.allowed
}
