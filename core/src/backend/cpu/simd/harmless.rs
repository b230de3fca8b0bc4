//! Which moves cannot change the number of the opponent's replies, or only in a simple way.
//!
//! A move is *harmless* when it leaves the enemy king's moves, checks and pins as they are. Only
//! the other pieces' moves need counting after it. If it is also quiet and *unseen* by those, the
//! opponent has exactly as many moves as if we had passed, and it need not be made at all.
//! Promotions, castling and whatever involves en passant are never harmless.

use super::boards::{Boards, Castling};
use super::count::{king_moves, other_moves};
use super::lanes::Lanes;
use super::legality::Legality;
use super::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, around, knight_attacks, ray, rays, sideways, step};
use crate::chess::Bitboard;

/// What the opponent could do if we passed, and which moves leave that so.
pub struct NullMove<L> {
    pub replies: L,
    pub king_replies: L,
    pub calm: HarmlessSquares<L>,
}

impl<L: Lanes> NullMove<L> {
    #[inline(always)]
    pub fn of(boards: &Boards<L>) -> NullMove<L> {
        let passed = boards.passed();
        let legality = Legality::of(&passed);
        let king_replies = king_moves(&passed, &legality);
        let calm = HarmlessSquares::of(boards, passed.ours & !legality.unpinned);
        NullMove { replies: king_replies + other_moves(&passed, &legality), king_replies, calm }
    }
}

/// The squares between which each kind of piece moves harmlessly. A queen needs both sliders' sets.
#[derive(Clone, Copy)]
pub struct HarmlessSquares<L> {
    pub pawn: L,
    pub knight: L,
    pub diagonal: L,
    pub straight: L,
    pub king: L,
    /// The squares, none of them theirs, where a piece of ours makes no difference to their moves.
    pub unseen: L,
    /// Everything, in the lanes where none of their pieces is pinned.
    pub without_pins: L,
}

impl<L: Lanes> HarmlessSquares<L> {
    /// `their_pinned` is not empty in the lanes where one of their pieces is pinned.
    #[inline(always)]
    fn of(boards: &Boards<L>, their_pinned: L) -> HarmlessSquares<L> {
        let them = boards.them();
        let king = boards.kings() & them;
        // `zone`: where our attacks matter. `busy`: where it matters to their king what stands there.
        let mut zone = around(king) & !them | king;
        let mut busy = around(king) & them;

        let rooks = boards.castling_rooks() & them;
        if rooks.any() {
            for castling in &Castling::wings(king, rooks, 7) {
                let possible = castling.rook.unless(castling.gaps & them);
                zone = zone | castling.king_path.only_if(possible);
                busy = busy | castling.gaps.only_if(possible) | castling.rook;
            }
        }

        let mut lines = ZoneLines { king, zone, them, busy };
        let straight = lines.aim(boards.straight_sliders() & boards.ours, EAST, NORTH);
        let diagonal = lines.aim(boards.diagonal_sliders() & boards.ours, NORTH_WEST, NORTH_EAST);
        let calm = !lines.busy;
        HarmlessSquares {
            pawn: calm & !sideways(zone).shift(-NORTH),
            knight: calm & !knight_attacks(zone),
            diagonal: calm & !diagonal,
            straight: calm & !straight,
            king: calm & !around(zone),
            unseen: !(reach_of_their_pieces(boards) | them),
            without_pins: king.constant(!0).unless(their_pinned),
        }
    }
}

/// The squares whose being empty or ours changes how many moves their pawns and sliders have.
#[inline(always)]
fn reach_of_their_pieces<L: Lanes>(boards: &Boards<L>) -> L {
    let (them, empty) = (boards.them(), !boards.occupied());
    let ahead = (boards.pawns() & them).shift(-NORTH);
    let mut reach = ahead | sideways(ahead) | (ahead & empty & Bitboard::rank(5).0).shift(-NORTH);
    let straight = boards.straight_sliders() & them;
    if straight.any() {
        reach = reach | inner_rays(straight, empty, them, EAST) | inner_rays(straight, empty, them, NORTH);
    }
    let diagonal = boards.diagonal_sliders() & them;
    if diagonal.any() {
        reach = reach | inner_rays(diagonal, empty, them, NORTH_WEST) | inner_rays(diagonal, empty, them, NORTH_EAST);
    }
    reach
}

/// A ray without a last square that has nothing to hide: the edge or their own piece is next.
#[inline(always)]
fn inner_rays<L: Lanes>(sliders: L, empty: L, them: L, axis: i32) -> L {
    ray(sliders, empty, axis) & step(!them, -axis) | ray(sliders, empty, -axis) & step(!them, axis)
}

/// Lines toward the zone. They look through our pieces, any of which may move, and on the king's
/// own lines through one of theirs, which could be pinned.
struct ZoneLines<L> {
    king: L,
    zone: L,
    them: L,
    busy: L,
}

impl<L: Lanes> ZoneLines<L> {
    /// The squares from which such sliders would bear on the zone. The lines of those that do
    /// become busy.
    #[inline(always)]
    fn aim(&mut self, sliders: L, one_axis: i32, other_axis: i32) -> L {
        if !sliders.any() {
            return sliders;
        }
        self.aim_along(sliders, one_axis) | self.aim_along(sliders, other_axis)
    }

    #[inline(always)]
    fn aim_along(&mut self, sliders: L, axis: i32) -> L {
        let open = !self.them | rays(self.king, !self.them, axis);
        let (up, down) = (ray(self.zone, open, axis), ray(self.zone, open, -axis));
        self.busy = self.busy | up & ray(sliders, open, -axis) | down & ray(sliders, open, axis);
        up | down
    }
}
