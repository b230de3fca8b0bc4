//! Making the moves of a vector of parents, each lane going through its own moves.

use super::block::Block;
use super::boards::{Boards, Castling};
use super::harmless::HarmlessSquares;
use super::lanes::Lanes;
use super::legality::Legality;
use super::rays::{EAST, NORTH, NORTH_EAST, NORTH_WEST, knight_attacks, rays, sideways};
use crate::chess::Bitboard;

const LAST_RANK: u64 = Bitboard::rank(7).0;

/// How the moves two plies from the end are sorted, and where the harmless ones go.
pub struct Sorting<'a, L> {
    pub calm: HarmlessSquares<L>,
    pub harmless: &'a mut Block,
}

/// The number of moves in each lane.
pub struct MoveCounts<L> {
    pub all: L,
    /// Those made into the block of harmless children.
    pub harmless: L,
    /// Those not made.
    pub skipped: L,
}

/// Appends the children of `parents` to `children`, but for those that `sorting` takes.
#[inline(always)]
pub fn expand<L: Lanes>(
    parents: &Boards<L>,
    index: L,
    children: &mut Block,
    sorting: Option<Sorting<L>>,
) -> MoveCounts<L> {
    let legality = Legality::of(parents);
    let none = index.constant(0);
    let empty = !parents.occupied();
    let [pawn, knight, diagonal, straight, king] = match &sorting {
        Some(Sorting { calm, .. }) => [calm.pawn, calm.knight, calm.diagonal, calm.straight, calm.king],
        None => [none; 5],
    };
    let tally = MoveCounts { all: none, harmless: none, skipped: none };
    let mut maker = MoveMaker { passed: parents.passed(), index, children, sorting, tally };

    let mut knights = parents.knights() & legality.unpinned;
    while knights.any() {
        let from = knights.pop();
        maker.piece(from, knight_attacks(from) & legality.allowed, knight);
    }
    let mut sliders = parents.diagonal_sliders() & parents.ours;
    while sliders.any() {
        let from = sliders.pop();
        let targets = slides(from, empty, &legality, NORTH_WEST) | slides(from, empty, &legality, NORTH_EAST);
        maker.piece(from, targets, (from & parents.straight).choose(diagonal & straight, diagonal));
    }
    let mut sliders = parents.straight_sliders() & parents.ours;
    while sliders.any() {
        let from = sliders.pop();
        let targets = slides(from, empty, &legality, EAST) | slides(from, empty, &legality, NORTH);
        maker.piece(from, targets, (from & parents.diagonal).choose(diagonal & straight, straight));
    }
    if (parents.pawns() & parents.ours).any() {
        maker.pawns(parents, &legality, pawn);
    }

    // The king comes last, because its moves end both rights.
    let rooks = parents.castling_rooks() & parents.ours;
    maker.passed.special = maker.passed.special & !rooks.flip();
    maker.piece(legality.king, legality.king_steps(parents), king);
    if rooks.any() {
        for castling in &Castling::wings(legality.king, rooks, 0) {
            maker.castle(legality.king, legality.castling_rook(parents, castling), castling);
        }
    }
    maker.tally
}

#[inline(always)]
fn slides<L: Lanes>(from: L, empty: L, legality: &Legality<L>, axis: i32) -> L {
    rays(legality.free_along(from, axis), empty, axis) & legality.allowed
}

/// Makes moves on the flipped board, so that children come out seen from their side to move.
/// Its methods take squares as the parent sees them, and its closures flipped ones.
struct MoveMaker<'a, 'b, L> {
    passed: Boards<L>,
    index: L,
    children: &'a mut Block,
    sorting: Option<Sorting<'b, L>>,
    tally: MoveCounts<L>,
}

impl<L: Lanes> MoveMaker<'_, '_, L> {
    /// Sorts and makes the moves to `targets`. `reached_from` takes a set of squares to the targets
    /// whose moves start on one of them, and `child` a target to the position after its move.
    #[inline(always)]
    fn make(&mut self, mut targets: L, calm: L, reached_from: impl Fn(L) -> L, child: impl Fn(L) -> Boards<L> + Copy) {
        self.tally.all = self.tally.all + targets.count();
        if let Some(Sorting { calm: HarmlessSquares { unseen, without_pins, .. }, harmless: block }) = &mut self.sorting
        {
            let harmless = targets & calm & reached_from(calm);
            let skipped = harmless & *unseen & reached_from(*unseen);
            let harmless = (harmless ^ skipped) & *without_pins;
            targets = targets ^ skipped ^ harmless;
            self.tally.skipped = self.tally.skipped + skipped.count();
            self.tally.harmless = self.tally.harmless + harmless.count();
            append_each(block, harmless, self.index, child);
        }
        append_each(self.children, targets, self.index, child);
    }

    #[inline(always)]
    fn piece(&mut self, from: L, targets: L, calm: L) {
        let everywhere = from.constant(!0);
        let flipped = from.flip();
        let rest = self.passed.without(flipped);
        let diagonal = everywhere.only_if(self.passed.diagonal & flipped);
        let straight = everywhere.only_if(self.passed.straight & flipped);
        // Only knights and kings stay special: a rook that moves loses its right.
        let special = diagonal.only_if(self.passed.special & flipped);
        self.make(
            targets,
            calm,
            #[inline(always)]
            |squares| everywhere.only_if(from & squares),
            #[inline(always)]
            |to| Boards {
                ours: rest.ours & !to,
                diagonal: rest.diagonal & !to | diagonal & to,
                straight: rest.straight & !to | straight & to,
                special: rest.special & !to | special & to,
            },
        );
    }

    #[inline(always)]
    fn pawns(&mut self, parents: &Boards<L>, legality: &Legality<L>, calm: L) {
        let moves = legality.pawn_moves(parents);
        self.pawn_steps(moves.single & !LAST_RANK, calm, NORTH);
        self.pawn_steps(moves.north_west & !LAST_RANK, calm, NORTH_WEST);
        self.pawn_steps(moves.north_east & !LAST_RANK, calm, NORTH_EAST);
        self.double_pushes(moves.double, calm, sideways(parents.pawns() & !parents.ours));
        if ((moves.single | moves.north_west | moves.north_east) & LAST_RANK).any() {
            self.promotions(moves.single & LAST_RANK, NORTH);
            self.promotions(moves.north_west & LAST_RANK, NORTH_WEST);
            self.promotions(moves.north_east & LAST_RANK, NORTH_EAST);
        }
        if parents.en_passant().any() {
            self.en_passant(legality.en_passant_capturers(parents), parents.en_passant());
        }
    }

    #[inline(always)]
    fn pawn_steps(&mut self, targets: L, calm: L, direction: i32) {
        let passed = self.passed;
        self.make(
            targets,
            calm,
            #[inline(always)]
            |squares| squares.shift(direction),
            #[inline(always)]
            |to| {
                let rest = passed.without(to | pawn_origin(to, direction));
                Boards { special: rest.special | to, ..rest }
            },
        );
    }

    #[inline(always)]
    fn double_pushes(&mut self, targets: L, calm: L, beside_their_pawns: L) {
        let (passed, flipped) = (self.passed, beside_their_pawns.flip());
        self.make(
            targets,
            calm & !(beside_their_pawns & targets),
            #[inline(always)]
            |squares| squares.shift(2 * NORTH),
            #[inline(always)]
            |to| Boards {
                ours: passed.ours | (to & flipped).shift(NORTH),
                special: passed.special ^ to ^ to.shift(2 * NORTH),
                ..passed
            },
        );
    }

    #[inline(always)]
    fn promotions(&mut self, targets: L, direction: i32) {
        self.tally.all = self.tally.all + targets.count().shift(2);
        let mut targets = targets.flip();
        while targets.any() {
            let to = targets.pop();
            let rook = self.passed.without(to | pawn_origin(to, direction));
            let rook = Boards { straight: rook.straight | to, ..rook };
            let queen = Boards { diagonal: rook.diagonal | to, ..rook };
            let bishop = Boards { straight: queen.straight ^ to, ..queen };
            let knight = Boards { special: bishop.special | to, ..bishop };
            for child in &[rook, queen, bishop, knight] {
                self.children.append(child, self.index, to);
            }
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, capturers: L, target: L) {
        self.tally.all = self.tally.all + capturers.count();
        let (passed, to) = (self.passed, target.flip());
        append_each(
            self.children,
            capturers,
            self.index,
            #[inline(always)]
            |from| {
                let rest = passed.without(from | to.shift(NORTH));
                Boards { special: rest.special | to, ..rest }
            },
        );
    }

    #[inline(always)]
    fn castle(&mut self, king: L, rook: L, castling: &Castling<L>) {
        self.tally.all = self.tally.all + rook.count();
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

/// On the flipped board: where a pawn came from that the parent saw step in `direction`.
#[inline(always)]
fn pawn_origin<L: Lanes>(to: L, direction: i32) -> L {
    to.shift(2 * NORTH - direction)
}

/// Appends a child for each of `squares`, which `child` gets one at a time, flipped.
#[inline(always)]
fn append_each<L: Lanes>(block: &mut Block, squares: L, index: L, child: impl Fn(L) -> Boards<L>) {
    let mut squares = squares.flip();
    while squares.any() {
        let square = squares.pop();
        block.append(&child(square), index, square);
    }
}
