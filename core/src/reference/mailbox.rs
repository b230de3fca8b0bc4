//! The reference generator's board.

use std::ops::{Index, IndexMut};

use crate::chess::{Color, Piece, Position, Role, Square};

/// A file and a rank, each from 0 to 7.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub file: i8,
    pub rank: i8,
}

impl Cell {
    /// The cell so many files and ranks away, if it is on the board.
    pub fn offset(self, (files, ranks): (i8, i8)) -> Option<Cell> {
        let cell = Cell { file: self.file + files, rank: self.rank + ranks };
        ((0..8).contains(&cell.file) && (0..8).contains(&cell.rank)).then_some(cell)
    }

    pub fn square(self) -> Square {
        Square::at(self.file as u8, self.rank as u8)
    }

    fn of(square: Square) -> Cell {
        Cell { file: square.file() as i8, rank: square.rank() as i8 }
    }
}

/// A position as an array of squares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mailbox {
    cells: [[Option<Piece>; 8]; 8],
    /// Where each side's king stands.
    pub(super) kings: [Cell; 2],
    pub(super) turn: Color,
    /// For each side and file, whether the rook there may castle.
    pub(super) may_castle: [[bool; 8]; 2],
    pub(super) en_passant: Option<Cell>,
}

impl From<&Position> for Mailbox {
    fn from(position: &Position) -> Mailbox {
        let mut board = Mailbox {
            cells: [[None; 8]; 8],
            kings: [Cell { file: 0, rank: 0 }; 2],
            turn: position.turn(),
            may_castle: [[false; 8]; 2],
            en_passant: position.en_passant().map(Cell::of),
        };
        for square in Square::all() {
            let Some(piece) = position.board().piece_at(square) else { continue };
            board[Cell::of(square)] = Some(piece);
            if piece.role == Role::King {
                board.kings[piece.color.index()] = Cell::of(square);
            }
            if position.castling_rooks().contains(square) {
                board.may_castle[piece.color.index()][usize::from(square.file())] = true;
            }
        }
        board
    }
}

impl Index<Cell> for Mailbox {
    type Output = Option<Piece>;

    fn index(&self, cell: Cell) -> &Option<Piece> {
        &self.cells[cell.rank as usize][cell.file as usize]
    }
}

impl IndexMut<Cell> for Mailbox {
    fn index_mut(&mut self, cell: Cell) -> &mut Option<Piece> {
        &mut self.cells[cell.rank as usize][cell.file as usize]
    }
}
