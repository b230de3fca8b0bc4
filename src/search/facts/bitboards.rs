//! The facts, and finding them with bitboards on the host.

use crate::chess::{Bitboard, Board, Color, Position, Role, Status};

/// In pawns, by role.
pub const VALUES: [u32; 6] = [1, 3, 3, 5, 9, 0];

/// Sets of pieces hold those of both colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub legal_moves: u32,
    pub checkers: Bitboard,
    /// Pieces that stand alone between their king and a slider of the other side.
    pub pinned: Bitboard,
    /// Pawns with no enemy pawn ahead on their file or the next ones.
    pub passed_pawns: Bitboard,
    /// The first-rank square of each file with no pawn.
    pub open_files: Bitboard,
    /// By colour, in pawns.
    pub material: [u32; 2],
    /// No mate can arise at all.
    pub is_insufficient: bool,
    /// King and two knights against king: a mate can arise, but cannot be forced.
    pub is_two_knights: bool,
}

impl Facts {
    pub fn of(position: &Position) -> Facts {
        let board = position.board();
        let worth = |color, role: Role| VALUES[role.index()] * board.pieces(color, role).len();
        let has_two_knights = |color| board.pieces(color, Role::Knight).len() == 2;
        Facts {
            legal_moves: position.count_legal_moves(),
            checkers: position.checkers(),
            pinned: position.pinned(Color::White) | position.pinned(Color::Black),
            passed_pawns: passed_pawns(board, Color::White) | passed_pawns(board, Color::Black),
            open_files: !ahead_of(board.by_role(Role::Pawn), Color::Black) & Bitboard::rank(0),
            material: Color::ALL.map(|color| Role::ALL.into_iter().map(|role| worth(color, role)).sum()),
            is_insufficient: board.has_insufficient_material(),
            is_two_knights: board.occupied().len() == 4 && Color::ALL.into_iter().any(has_two_knights),
        }
    }

    pub fn status(&self, halfmove_clock: u32) -> Status {
        Status::of(self.legal_moves > 0, self.checkers.any(), self.is_insufficient, halfmove_clock)
    }
}

fn passed_pawns(board: &Board, color: Color) -> Bitboard {
    let enemies = board.pieces(!color, Role::Pawn);
    board.pieces(color, Role::Pawn) & !ahead_of(enemies | enemies.sideways(), !color)
}

/// All squares that pawns of `color` on `squares` have before them.
fn ahead_of(squares: Bitboard, color: Color) -> Bitboard {
    (0..6).fold(Bitboard::EMPTY, |ahead, _| (ahead | squares).forward(color))
}
