//! Making sets of moves, each lane going through its own.

use super::block::Block;
use super::boards::{Boards, Castling};
use super::generate::SetKind;
use super::lanes::Lanes;
use super::rays::{NORTH, NORTH_EAST, NORTH_WEST, sideways};
use crate::chess::Bitboard;

pub const LAST_RANK: u64 = Bitboard::rank(7).0;

/// Makes moves on the flipped board, so that children come out seen from their side to move.
/// Its methods take squares as the parent sees them, and its closures flipped ones.
pub struct MoveMaker<'a, L> {
    passed: Boards<L>,
    index: L,
    children: &'a mut Block,
    /// Which of the four promotions is made in each lane, if not all.
    promotion: Option<L>,
}

impl<'a, L: Lanes> MoveMaker<'a, L> {
    /// `index` holds the numbers by which the children know their parents.
    #[inline(always)]
    pub fn new(parents: &Boards<L>, index: L, children: &'a mut Block) -> MoveMaker<'a, L> {
        MoveMaker { passed: parents.passed(), index, children, promotion: None }
    }

    /// For the children that are made from now on.
    #[inline(always)]
    pub fn number_parents(&mut self, index: L) {
        self.index = index;
    }

    /// `number` is from 0 to 3.
    #[inline(always)]
    pub fn promote_only_to(&mut self, number: L) {
        self.promotion = Some(number);
    }

    #[inline(always)]
    pub fn make(&mut self, kind: SetKind, from: L, targets: L) {
        if !targets.any() {
            return;
        }
        match kind {
            SetKind::Piece => self.piece(self.passed, from, targets),
            SetKind::King => self.piece(self.without_castling_rights(), from, targets),
            SetKind::SinglePush => self.pawn_steps(targets, NORTH),
            SetKind::NorthWestCapture => self.pawn_steps(targets, NORTH_WEST),
            SetKind::NorthEastCapture => self.pawn_steps(targets, NORTH_EAST),
            SetKind::DoublePush => self.double_pushes(targets),
            SetKind::EnPassant => self.en_passant(targets, from),
            SetKind::Kingside => self.castle(from, targets, &Castling::wings(from, targets, 0)[0]),
            SetKind::Queenside => self.castle(from, targets, &Castling::wings(from, targets, 0)[1]),
        }
    }

    #[inline(always)]
    fn without_castling_rights(&self) -> Boards<L> {
        let rooks = self.passed.castling_rooks() & !self.passed.ours;
        Boards { special: self.passed.special ^ rooks, ..self.passed }
    }

    #[inline(always)]
    fn piece(&mut self, passed: Boards<L>, from: L, targets: L) {
        let (everywhere, from) = (from.constant(!0), from.flip());
        let rest = passed.without(from);
        let diagonal = everywhere.only_if(passed.diagonal & from);
        let straight = everywhere.only_if(passed.straight & from);
        // Only knights and kings stay special: a rook that moves loses its right.
        let special = diagonal.only_if(passed.special & from);
        self.append_each(
            targets,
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
    fn pawn_steps(&mut self, targets: L, direction: i32) {
        let passed = self.passed;
        self.append_each(
            targets & !LAST_RANK,
            #[inline(always)]
            |to| {
                let rest = passed.without(to | pawn_origin(to, direction));
                Boards { special: rest.special | to, ..rest }
            },
        );
        self.promotions(targets & LAST_RANK, direction);
    }

    #[inline(always)]
    fn double_pushes(&mut self, targets: L) {
        let passed = self.passed;
        let beside_their_pawns = sideways(passed.pawns() & passed.ours);
        self.append_each(
            targets,
            #[inline(always)]
            |to| Boards {
                ours: passed.ours | (to & beside_their_pawns).shift(NORTH),
                special: passed.special ^ to ^ to.shift(2 * NORTH),
                ..passed
            },
        );
    }

    #[inline(always)]
    fn promotions(&mut self, targets: L, direction: i32) {
        let mut targets = targets.flip();
        while targets.any() {
            let to = targets.pop();
            let rook = self.passed.without(to | pawn_origin(to, direction));
            let rook = Boards { straight: rook.straight | to, ..rook };
            let queen = Boards { diagonal: rook.diagonal | to, ..rook };
            let bishop = Boards { straight: queen.straight ^ to, ..queen };
            let knight = Boards { special: bishop.special | to, ..bishop };
            for (number, child) in [rook, queen, bishop, knight].iter().enumerate() {
                let live =
                    if let Some(only) = self.promotion { to.unless(only ^ to.constant(number as u64)) } else { to };
                self.children.append(child, self.index, live);
            }
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, capturers: L, target: L) {
        let (passed, to) = (self.passed, target.flip());
        self.append_each(
            capturers,
            #[inline(always)]
            |from| {
                let rest = passed.without(from | to.shift(NORTH));
                Boards { special: rest.special | to, ..rest }
            },
        );
    }

    /// `rook` is empty in the lanes that do not castle.
    #[inline(always)]
    fn castle(&mut self, king: L, rook: L, castling: &Castling<L>) {
        let rest = self.without_castling_rights().without((king | rook).flip());
        let (king_to, rook_to) = (castling.king_to.flip(), castling.rook_to.flip());
        let child = Boards {
            ours: rest.ours,
            diagonal: rest.diagonal | king_to,
            straight: rest.straight | king_to | rook_to,
            special: rest.special | king_to,
        };
        self.children.append(&child, self.index, rook);
    }

    /// Appends a child for each of `squares`, which `child` gets one at a time, flipped.
    #[inline(always)]
    fn append_each(&mut self, squares: L, child: impl Fn(L) -> Boards<L>) {
        let mut squares = squares.flip();
        while squares.any() {
            let square = squares.pop();
            self.children.append(&child(square), self.index, square);
        }
    }
}

/// On the flipped board: where a pawn came from that the parent saw step in `direction`.
#[inline(always)]
fn pawn_origin<L: Lanes>(to: L, direction: i32) -> L {
    to.shift(2 * NORTH - direction)
}
