//! Castling: its geometry, and which rook a claimed right refers to.

use super::{Bitboard, Board, Color, Role, Square};

const KING_HOME_FILE: u8 = 4;

/// The side of the king on which a castling rook stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wing {
    Kingside,
    Queenside,
}

impl Wing {
    #[inline]
    pub fn of(king: Square, rook: Square) -> Wing {
        if rook > king { Wing::Kingside } else { Wing::Queenside }
    }

    /// Where the king and the rook end up.
    #[inline]
    pub fn destinations(self, rank: u8) -> (Square, Square) {
        match self {
            Wing::Kingside => (Square::at(6, rank), Square::at(5, rank)),
            Wing::Queenside => (Square::at(2, rank), Square::at(3, rank)),
        }
    }
}

/// How `KQkq` is read when the king or the rook is off its standard square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CastlingMode {
    /// As Chess960, with a warning
    #[default]
    Auto,
    /// The right is dropped, with a warning
    Standard,
    /// As the outermost rook on that side (X-FEN); castling is written king-takes-rook
    Chess960,
}

/// A castling right as a FEN states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastlingClaim {
    /// `K`, `Q`, `k` or `q`.
    Wing(Color, Wing),
    /// The rook's file, from 0, as in Shredder-FEN.
    File(Color, u8),
}

impl CastlingClaim {
    pub fn letter(self) -> char {
        let (color, letter) = match self {
            CastlingClaim::Wing(color, Wing::Kingside) => (color, 'k'),
            CastlingClaim::Wing(color, Wing::Queenside) => (color, 'q'),
            CastlingClaim::File(color, file) => (color, Square::at(file, 0).file_letter()),
        };
        if color == Color::White { letter.to_ascii_uppercase() } else { letter }
    }

    pub fn from_letter(letter: char) -> Option<CastlingClaim> {
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        match letter.to_ascii_lowercase() {
            'k' => Some(CastlingClaim::Wing(color, Wing::Kingside)),
            'q' => Some(CastlingClaim::Wing(color, Wing::Queenside)),
            file @ 'a'..='h' => Some(CastlingClaim::File(color, file as u8 - b'a')),
            _ => None,
        }
    }

    /// The king and the rook that this right refers to, if both are on their back rank.
    pub(super) fn king_and_rook(self, board: &Board) -> Option<(Square, Square)> {
        let (CastlingClaim::Wing(color, _) | CastlingClaim::File(color, _)) = self;
        let back_rank = Bitboard::rank(color.rank(0));
        let king = (board.pieces(color, Role::King) & back_rank).lowest()?;
        let rooks = board.pieces(color, Role::Rook) & back_rank;
        let rook = match self {
            CastlingClaim::Wing(_, Wing::Kingside) => rooks.highest().filter(|&rook| rook > king),
            CastlingClaim::Wing(_, Wing::Queenside) => rooks.lowest().filter(|&rook| rook < king),
            CastlingClaim::File(_, file) => (rooks & Bitboard::file(file)).lowest(),
        };
        Some((king, rook?))
    }
}

/// Whether this king and rook could castle in standard chess.
pub(super) fn is_standard(king: Square, rook: Square) -> bool {
    king.file() == KING_HOME_FILE && matches!(rook.file(), 0 | 7)
}
