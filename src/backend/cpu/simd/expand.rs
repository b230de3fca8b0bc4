//! Making the moves of a vector of parents, each lane going through its own moves.

use super::block::Block;
use super::boards::{Boards, Castling};
use super::calm::Calm;
use super::lanes::Lanes;
use super::legality::Legality;
use super::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, jumps, rays, sideways};
use crate::chess::Bitboard;

const LAST_RANK: u64 = Bitboard::rank(7).0;

/// Appends the children of `parents` to `children`, but for those of moves between `calm`
/// squares. Returns how many moves each lane has made, and how many it has skipped.
#[inline(always)]
pub fn expand<L: Lanes>(parents: &Boards<L>, index: L, calm: &Calm<L>, children: &mut Block) -> (L, L) {
    let legality = Legality::of(parents);
    let none = index.constant(0);
    let empty = !parents.occupied();
    let mut maker = Maker { passed: parents.passed(), empty, index, children, made: none, skipped: none };

    let mut knights = parents.knights() & legality.unpinned;
    while knights.any() {
        let from = knights.pop();
        maker.piece(from, jumps(from) & legality.allowed, calm.knight);
    }
    let mut diagonal = parents.diagonal_sliders() & parents.ours;
    while diagonal.any() {
        let from = diagonal.pop();
        let targets = slides(from, empty, &legality, NORTH_WEST) | slides(from, empty, &legality, NORTH_EAST);
        maker.piece(from, targets, (from & parents.straight).choose(calm.diagonal & calm.straight, calm.diagonal));
    }
    let mut straight = parents.straight_sliders() & parents.ours;
    while straight.any() {
        let from = straight.pop();
        let targets = slides(from, empty, &legality, EAST) | slides(from, empty, &legality, NORTH);
        maker.piece(from, targets, (from & parents.diagonal).choose(calm.diagonal & calm.straight, calm.straight));
    }
    if (parents.pawns() & parents.ours).any() {
        maker.pawns(parents, &legality, calm.pawn);
    }

    // The king comes last, because its moves end both rights.
    let rooks = parents.castling_rooks() & parents.ours;
    maker.passed.special = maker.passed.special & !rooks.flip();
    maker.piece(legality.king, legality.king_steps(parents), calm.king);
    if rooks.any() {
        for castling in Castling::wings(legality.king, rooks, 0) {
            maker.castle(legality.king, legality.castling_rook(parents, &castling), &castling);
        }
    }
    (maker.made, maker.skipped)
}

#[inline(always)]
fn slides<L: Lanes>(from: L, empty: L, legality: &Legality<L>, axis: i32) -> L {
    rays(legality.free_along(from, axis), empty, axis) & legality.allowed
}

/// Makes moves on the flipped board, so that children come out seen from their side to move.
/// Its methods take squares as the parent sees them.
struct Maker<'a, L> {
    passed: Boards<L>,
    empty: L,
    index: L,
    children: &'a mut Block,
    made: L,
    skipped: L,
}

impl<L: Lanes> Maker<'_, L> {
    /// Counts `targets`, and returns those that must be made, flipped.
    #[inline(always)]
    fn sift(&mut self, targets: L, calm_targets: L) -> L {
        let calm = targets & calm_targets & self.empty;
        self.skipped = self.skipped + calm.count();
        self.made = self.made + (targets ^ calm).count();
        (targets ^ calm).flip()
    }

    #[inline(always)]
    fn piece(&mut self, from: L, targets: L, calm: L) {
        let mut targets = self.sift(targets, calm.only_if(from & calm));
        let from = from.flip();
        let rest = self.passed.without(from);
        let everywhere = from.constant(!0);
        let diagonal = everywhere.only_if(self.passed.diagonal & from);
        let straight = everywhere.only_if(self.passed.straight & from);
        // Only knights and kings stay special: a rook that moves loses its right.
        let special = diagonal.only_if(self.passed.special & from);
        while targets.any() {
            let to = targets.pop();
            let child = Boards {
                ours: rest.ours & !to,
                diagonal: rest.diagonal & !to | diagonal & to,
                straight: rest.straight & !to | straight & to,
                special: rest.special & !to | special & to,
            };
            self.children.append(&child, self.index, to);
        }
    }

    #[inline(always)]
    fn pawns(&mut self, parents: &Boards<L>, legality: &Legality<L>, calm: L) {
        let moves = legality.pawn_moves(parents);
        let none = calm.constant(0);
        // Flipping the ranks turns north-west into south-west, so the way back is north-east.
        self.pawn_steps(moves.single & !LAST_RANK, calm & calm.shift(NORTH), NORTH);
        self.pawn_steps(moves.north_west & !LAST_RANK, none, NORTH_EAST);
        self.pawn_steps(moves.north_east & !LAST_RANK, none, NORTH_WEST);
        self.double_pushes(moves.double, calm & calm.shift(2 * NORTH), sideways(parents.pawns() & !parents.ours));
        if ((moves.single | moves.north_west | moves.north_east) & LAST_RANK).any() {
            self.promotions(moves.single & LAST_RANK, NORTH);
            self.promotions(moves.north_west & LAST_RANK, NORTH_EAST);
            self.promotions(moves.north_east & LAST_RANK, NORTH_WEST);
        }
        if parents.en_passant().any() {
            self.en_passant(legality.en_passant_capturers(parents), parents.en_passant());
        }
    }

    #[inline(always)]
    fn pawn_steps(&mut self, targets: L, calm_targets: L, back: i32) {
        let mut targets = self.sift(targets, calm_targets);
        while targets.any() {
            let to = targets.pop();
            let rest = self.passed.without(to | to.shift(back));
            self.children.append(&Boards { special: rest.special | to, ..rest }, self.index, to);
        }
    }

    #[inline(always)]
    fn double_pushes(&mut self, targets: L, calm_targets: L, beside_their_pawns: L) {
        let mut targets = self.sift(targets, calm_targets & !beside_their_pawns);
        let beside_their_pawns = beside_their_pawns.flip();
        while targets.any() {
            let to = targets.pop();
            let child = Boards {
                ours: self.passed.ours | (to & beside_their_pawns).shift(NORTH),
                special: self.passed.special ^ to ^ to.shift(2 * NORTH),
                ..self.passed
            };
            self.children.append(&child, self.index, to);
        }
    }

    #[inline(always)]
    fn promotions(&mut self, targets: L, back: i32) {
        self.made = self.made + targets.count().shift(2);
        let mut targets = targets.flip();
        while targets.any() {
            let to = targets.pop();
            let rook = self.passed.without(to | to.shift(back));
            let rook = Boards { straight: rook.straight | to, ..rook };
            let queen = Boards { diagonal: rook.diagonal | to, ..rook };
            let bishop = Boards { straight: queen.straight ^ to, ..queen };
            let knight = Boards { special: bishop.special | to, ..bishop };
            for child in [rook, queen, bishop, knight] {
                self.children.append(&child, self.index, to);
            }
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, capturers: L, target: L) {
        self.made = self.made + capturers.count();
        let (mut capturers, to) = (capturers.flip(), target.flip());
        while capturers.any() {
            let from = capturers.pop();
            let rest = self.passed.without(from | to.shift(NORTH));
            self.children.append(&Boards { special: rest.special | to, ..rest }, self.index, from);
        }
    }

    #[inline(always)]
    fn castle(&mut self, king: L, rook: L, castling: &Castling<L>) {
        self.made = self.made + rook.count();
        let rest = self.passed.without((king | rook).flip());
        let (king_to, rook_to) = (castling.king_to.flip(), castling.rook_to.flip());
        let child = Boards {
            ours: rest.ours,
            diagonal: rest.diagonal | king_to,
            straight: rest.straight | king_to | rook_to,
            special: rest.special | king_to,
        };
        self.children.append(&child, self.index, rook);
    }
}
