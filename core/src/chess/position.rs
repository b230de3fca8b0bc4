//! A valid position, and playing a move in it.

use super::{Bitboard, Board, Color, Move, MoveKind, Piece, Role, Square, Wing, castling};

/// A position that is valid by construction: one king a side, no pawn on a back rank, and the
/// side that waits is not in check. It may be one that no game can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    board: Board,
    castling_rooks: Bitboard,
    checkers: Bitboard,
    halfmove_clock: u32,
    fullmove_number: u32,
    en_passant: Option<Square>,
    turn: Color,
}

impl Position {
    /// The start of a standard game.
    pub fn start() -> Position {
        use Role::{Bishop, King, Knight, Queen, Rook};
        Position::start_with([[Rook, Knight, Bishop, Queen, King, Bishop, Knight, Rook]; 2])
    }

    /// A start with these back ranks, white's first. Each has its king between its two rooks.
    pub fn start_with(back_ranks: [[Role; 8]; 2]) -> Position {
        let mut board = Board::default();
        for (color, roles) in Color::ALL.into_iter().zip(back_ranks) {
            board.toggle(Bitboard::rank(color.rank(1)), Piece { color, role: Role::Pawn });
            for (file, role) in (0..).zip(roles) {
                board.put(Square::at(file, color.rank(0)), Piece { color, role });
            }
        }
        Position::from_valid_parts(board, Color::White, board.by_role(Role::Rook), None)
    }

    /// For parts that come from a valid position; all others go through [`super::Setup`].
    pub fn from_valid_parts(
        board: Board,
        turn: Color,
        castling_rooks: Bitboard,
        en_passant: Option<Square>,
    ) -> Position {
        let mut position = Position {
            board,
            castling_rooks,
            checkers: Bitboard::EMPTY,
            halfmove_clock: 0,
            fullmove_number: 1,
            en_passant,
            turn,
        };
        position.settle();
        position
    }

    /// Move numbers start at 1, so 0 is read as 1.
    pub fn with_clocks(self, halfmove_clock: u32, fullmove_number: u32) -> Position {
        Position { halfmove_clock, fullmove_number: fullmove_number.max(1), ..self }
    }

    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The rooks of both colours that keep the right to castle.
    #[inline]
    pub fn castling_rooks(&self) -> Bitboard {
        self.castling_rooks
    }

    /// The en passant target, only when a capture there is legal.
    #[inline]
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    #[inline]
    pub fn halfmove_clock(&self) -> u32 {
        self.halfmove_clock
    }

    #[inline]
    pub fn fullmove_number(&self) -> u32 {
        self.fullmove_number
    }

    #[inline]
    pub fn king(&self, color: Color) -> Square {
        Square::new(self.board.pieces(color, Role::King).0.trailing_zeros() as u8)
    }

    /// The pieces that give check to the side to move.
    #[inline]
    pub fn checkers(&self) -> Bitboard {
        self.checkers
    }

    #[inline]
    pub fn is_check(&self) -> bool {
        self.checkers.any()
    }

    /// The pieces of `color` that are pinned to their king.
    #[inline]
    pub fn pinned(&self, color: Color) -> Bitboard {
        self.board.shields(self.king(color), !color) & self.board.by_color(color)
    }

    /// Whether a castling right exists that standard chess cannot have.
    pub fn is_chess960(&self) -> bool {
        Color::ALL.into_iter().any(|color| {
            let rooks = self.castling_rooks & self.board.by_color(color);
            rooks.into_iter().any(|rook| !castling::is_standard(self.king(color), rook))
        })
    }

    /// Equal but for the clocks, as the repetition rule compares positions.
    #[inline]
    pub fn repeats(&self, other: &Position) -> bool {
        self.board == other.board
            && (self.turn, self.castling_rooks, self.en_passant) == (other.turn, other.castling_rooks, other.en_passant)
    }

    /// What the legal move `played` takes.
    #[inline]
    pub fn captured_by(&self, played: Move) -> Option<Role> {
        match played.kind {
            MoveKind::Castle => None,
            MoveKind::EnPassant => Some(Role::Pawn),
            MoveKind::Plain | MoveKind::Promotion(_) => self.board.role_at(played.to),
        }
    }

    /// The position after `played`, which must be one of its legal moves.
    #[inline]
    pub fn after(&self, played: Move) -> Position {
        let color = self.turn;
        let own = |role| Piece { color, role };
        let (from, to) = (Bitboard::of(played.from), Bitboard::of(played.to));
        let captured = self.captured_by(played);
        let mut next = Position { en_passant: None, turn: !color, ..*self };

        next.board.toggle(from, own(played.role));
        if played.kind == MoveKind::Castle {
            let (king, rook) = Wing::of(played.from, played.to).destinations(played.from.rank());
            next.board.toggle(to ^ Bitboard::of(rook), own(Role::Rook));
            next.board.toggle(Bitboard::of(king), own(Role::King));
        } else {
            if let Some(role) = captured {
                let victim = if played.kind == MoveKind::EnPassant { to.forward(!color) } else { to };
                next.board.toggle(victim, Piece { color: !color, role });
            }
            next.board.toggle(to, own(played.promotion().unwrap_or(played.role)));
        }

        next.castling_rooks &= !(from | to);
        if played.role == Role::King {
            next.castling_rooks &= !Bitboard::rank(color.rank(0));
        }
        if played.role == Role::Pawn && from.forward(color).forward(color) == to {
            next.en_passant = from.forward(color).lowest();
        }
        let is_reversible = played.role != Role::Pawn && captured.is_none();
        next.halfmove_clock = if is_reversible { self.halfmove_clock.saturating_add(1) } else { 0 };
        next.fullmove_number = self.fullmove_number.saturating_add(u32::from(color == Color::Black));
        next.settle();
        #[cfg(any(test, debug_assertions))]
        assert!(next.board.attackers(next.king(color), !color, next.board.occupied()).is_empty());
        next
    }

    /// The position with the other side to move; none when in check.
    #[inline]
    pub fn after_pass(&self) -> Option<Position> {
        (!self.is_check()).then_some(Position { en_passant: None, turn: !self.turn, ..*self })
    }

    /// Finds the checkers, and forgets an en passant square where nothing may capture.
    #[inline]
    fn settle(&mut self) {
        self.checkers = self.board.attackers(self.king(self.turn), !self.turn, self.board.occupied());
        self.en_passant = self.en_passant.filter(|&target| self.en_passant_capturers(target).any());
    }
}
