//! A packed position in each lane.

use super::lanes::Lanes;
use super::rays::span;

/// The planes of [`crate::frontier::Packed`].
#[derive(Clone, Copy)]
pub struct Boards<L> {
    pub ours: L,
    pub diagonal: L,
    pub straight: L,
    pub special: L,
}

impl<L: Lanes> Boards<L> {
    #[inline(always)]
    pub fn occupied(&self) -> L {
        self.diagonal | self.straight | self.special
    }

    /// Our pieces, without the en passant mark.
    #[inline(always)]
    pub fn us(&self) -> L {
        self.ours & self.occupied()
    }

    #[inline(always)]
    pub fn them(&self) -> L {
        self.occupied() & !self.ours
    }

    #[inline(always)]
    pub fn en_passant(&self) -> L {
        self.ours & !self.occupied()
    }

    #[inline(always)]
    pub fn pawns(&self) -> L {
        self.special & !self.diagonal & !self.straight
    }

    #[inline(always)]
    pub fn knights(&self) -> L {
        self.special & self.diagonal & !self.straight
    }

    #[inline(always)]
    pub fn kings(&self) -> L {
        self.special & self.diagonal & self.straight
    }

    #[inline(always)]
    pub fn castling_rooks(&self) -> L {
        self.special & !self.diagonal & self.straight
    }

    #[inline(always)]
    pub fn diagonal_sliders(&self) -> L {
        self.diagonal & !self.special
    }

    #[inline(always)]
    pub fn straight_sliders(&self) -> L {
        self.straight & !(self.diagonal & self.special)
    }

    /// The same placement, seen by the other side as if we had passed.
    #[inline(always)]
    pub fn passed(&self) -> Boards<L> {
        Boards {
            ours: self.them().flip(),
            diagonal: self.diagonal.flip(),
            straight: self.straight.flip(),
            special: self.special.flip(),
        }
    }

    #[inline(always)]
    pub fn without(&self, squares: L) -> Boards<L> {
        Boards {
            ours: self.ours & !squares,
            diagonal: self.diagonal & !squares,
            straight: self.straight & !squares,
            special: self.special & !squares,
        }
    }
}

/// The geometry of castling on one wing.
#[derive(Clone, Copy)]
pub struct Castling<L> {
    /// Empty in the lanes that have no such right.
    pub rook: L,
    pub king_to: L,
    pub rook_to: L,
    /// The king's squares, which must not be attacked.
    pub king_path: L,
    /// The squares that must be empty.
    pub gaps: L,
}

impl<L: Lanes> Castling<L> {
    /// Kingside and queenside, for a king and its castling rooks on `rank`.
    #[inline(always)]
    pub fn wings(king: L, rooks: L, rank: u32) -> [Castling<L>; 2] {
        let queenside = king.minus_one();
        [
            Castling::new(king, rooks & !queenside, 8 * rank + 6, 8 * rank + 5),
            Castling::new(king, rooks & queenside, 8 * rank + 2, 8 * rank + 3),
        ]
    }

    #[inline(always)]
    fn new(king: L, rook: L, king_to: u32, rook_to: u32) -> Castling<L> {
        let (king_to, rook_to) = (king.constant(1 << king_to), king.constant(1 << rook_to));
        let king_path = span(king, king_to);
        Castling { rook, king_to, rook_to, king_path, gaps: (king_path | span(rook, rook_to)) & !(king | rook) }
    }
}
