//! The men of one side in three words, for code that looks at the two sides apart.

use super::distinct::Key;
use super::packed::Packed;
use super::side::Side;
use crate::chess::{Bitboard, Color, Role, Square, Wing, attacks};

/// The `diagonal`, `straight` and `special` bitboards of one side, as in a [`Packed`] position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Men(pub [u64; 3]);

impl Men {
    /// As the other player sees them.
    #[inline]
    pub fn flipped(side: Side) -> Men {
        Men([side.0.diagonal, side.0.straight, side.0.special].map(u64::swap_bytes))
    }

    #[inline(always)]
    pub fn occupied(self) -> Bitboard {
        Bitboard(self.0[0] | self.0[1] | self.0[2])
    }

    #[inline(always)]
    pub fn pawns(self) -> Bitboard {
        Bitboard(!self.0[0] & !self.0[1] & self.0[2])
    }

    #[inline(always)]
    pub fn knights(self) -> Bitboard {
        Bitboard(self.0[0] & !self.0[1] & self.0[2])
    }

    #[inline(always)]
    pub fn diagonal_sliders(self) -> Bitboard {
        Bitboard(self.0[0] & !self.0[2])
    }

    #[inline(always)]
    pub fn straight_sliders(self) -> Bitboard {
        Bitboard(self.0[1] & !(self.0[0] & self.0[2]))
    }

    #[inline(always)]
    pub fn castling_rooks(self) -> Bitboard {
        Bitboard(!self.0[0] & self.0[1] & self.0[2])
    }

    #[inline(always)]
    pub fn king(self) -> Square {
        Square::new((self.0[0] & self.0[1] & self.0[2]).trailing_zeros() as u8)
    }

    #[inline(always)]
    pub fn without(self, squares: Bitboard) -> Men {
        Men([self.0[0] & !squares.0, self.0[1] & !squares.0, self.0[2] & !squares.0])
    }

    #[inline(always)]
    pub fn without_castling_rights(self) -> Men {
        Men([self.0[0], self.0[1], self.0[2] & !self.castling_rooks().0])
    }

    #[inline(always)]
    pub fn with(self, role: Role, square: Square) -> Men {
        let code = match role {
            Role::Pawn => [0, 0, 1],
            Role::Knight => [1, 0, 1],
            Role::Bishop => [1, 0, 0],
            Role::Rook => [0, 1, 0],
            Role::Queen => [1, 1, 0],
            Role::King => [1, 1, 1],
        };
        self.with_code(code, square)
    }

    /// A rook that moves loses its right to castle. The rights that a king's move ends are left to the caller.
    #[inline(always)]
    pub fn moved(self, from: Square, to: Square) -> Men {
        let code = |word: u64| word >> from.index() & 1;
        let Men([diagonal, straight, special]) = self.without_castling_rights();
        self.without(Bitboard::of(from)).with_code([code(diagonal), code(straight), code(special)], to)
    }

    #[inline(always)]
    fn with_code(self, code: [u64; 3], square: Square) -> Men {
        let word = |index: usize| self.0[index] | code[index] << square.index();
        Men([word(0), word(1), word(2)])
    }

    /// What the man on `square` attacks; a pawn, up the board.
    #[inline(always)]
    pub fn attacks_from(self, square: Square, blockers: Bitboard) -> Bitboard {
        let has = |word: usize| Bitboard(self.0[word]).contains(square);
        match (has(0), has(1), has(2)) {
            (true, true, true) => attacks::king(square),
            (true, false, true) => attacks::knight(square),
            (true, true, false) => attacks::bishop(square, blockers) | attacks::rook(square, blockers),
            (true, false, false) => attacks::bishop(square, blockers),
            (false, true, _) => attacks::rook(square, blockers),
            (false, false, _) => attacks::pawn(Color::White, square),
        }
    }

    /// The knights, pawns and king that attack `square`, for men whose pawns go up the board.
    #[inline(always)]
    pub fn leapers_on(self, square: Square) -> Bitboard {
        attacks::knight(square) & self.knights()
            | attacks::pawn(Color::Black, square) & self.pawns()
            | attacks::king(square) & Bitboard::of(self.king())
    }

    #[inline(always)]
    pub fn attacks(self, square: Square, occupied: Bitboard) -> bool {
        (self.leapers_on(square) | self.sliders_on(square, occupied)).any()
    }

    #[inline(always)]
    pub fn to_move_against(self, Men(waiting): Men, en_passant: Bitboard) -> Packed {
        let word = |index: usize| self.0[index] | waiting[index];
        Packed { ours: (self.occupied() | en_passant).0, diagonal: word(0), straight: word(1), special: word(2) }
    }

    /// The sliders that attack `square` unless more than `blockers` stand between.
    #[inline(always)]
    pub fn sliders_on(self, square: Square, blockers: Bitboard) -> Bitboard {
        attacks::rook(square, blockers) & self.straight_sliders()
            | attacks::bishop(square, blockers) & self.diagonal_sliders()
    }
}

impl Key for Men {
    #[inline(always)]
    fn digest(&self) -> u64 {
        let Men([diagonal, straight, special]) = *self;
        Packed { ours: 0, diagonal, straight, special }.digest()
    }
}

/// The squares of castling.
#[derive(Clone, Copy)]
pub struct CastlingPath {
    pub king_to: Square,
    pub rook_to: Square,
    /// The king's squares after its own, and its last in any case.
    pub passed: Bitboard,
    /// Those that must be empty.
    pub gaps: Bitboard,
}

impl CastlingPath {
    #[inline(always)]
    pub fn of(king: Square, rook: Square) -> CastlingPath {
        let (king_to, rook_to) = Wing::of(king, rook).destinations(king.rank());
        let passed = attacks::between(king, king_to) | Bitboard::of(king_to);
        let crossed = passed | attacks::between(rook, rook_to) | Bitboard::of(rook_to);
        CastlingPath { king_to, rook_to, passed, gaps: crossed & !Bitboard::of(king) & !Bitboard::of(rook) }
    }
}
