//! Whether the game is over, and why.

use super::{Bitboard, Board, Position, Role};

/// The state of the game, as far as one position can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Status {
    Ongoing,
    Checkmate,
    Stalemate,
    InsufficientMaterial,
    FiftyMoves,
}

impl Status {
    /// Mate and stalemate come before the draws by material and by the clock.
    pub fn of(has_move: bool, is_check: bool, is_insufficient: bool, halfmove_clock: u32) -> Status {
        match has_move {
            false if is_check => Status::Checkmate,
            false => Status::Stalemate,
            true if is_insufficient => Status::InsufficientMaterial,
            true if halfmove_clock >= 100 => Status::FiftyMoves,
            true => Status::Ongoing,
        }
    }
}

impl Position {
    #[inline]
    pub fn is_checkmate(&self) -> bool {
        self.is_check() && !self.has_legal_move()
    }
}

impl Board {
    /// Bare kings, one minor piece, or only bishops and all on one colour: no mate can arise.
    #[inline]
    pub fn has_insufficient_material(&self) -> bool {
        let others = self.occupied() & !self.by_role(Role::King);
        let bishops = self.by_role(Role::Bishop);
        let on_one_colour =
            (bishops & Bitboard::DARK_SQUARES).is_empty() || (bishops & !Bitboard::DARK_SQUARES).is_empty();
        others == bishops && on_one_colour || others == self.by_role(Role::Knight) && !others.has_several()
    }
}
