//! The laws of chess, square by square.

use super::mailbox::{Cell, Mailbox};
use crate::chess::{Color, Move, MoveKind, Piece, Role, Square};

type Step = (i8, i8);
type Visitor<'a> = &'a mut dyn FnMut(Move, &Mailbox);

const STRAIGHT: [Step; 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
const DIAGONAL: [Step; 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
const AROUND: [Step; 8] = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
const JUMPS: [Step; 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

fn forward(color: Color) -> i8 {
    if color == Color::White { 1 } else { -1 }
}

fn back_rank(color: Color) -> i8 {
    if color == Color::White { 0 } else { 7 }
}

impl Mailbox {
    /// Every legal move, with the board after it.
    pub fn successors(&self) -> Vec<(Move, Mailbox)> {
        let mut successors = Vec::new();
        self.for_each_successor(&mut |played, child| successors.push((played, child.clone())));
        successors
    }

    /// Calls `visit` with every legal move and the board after it.
    pub fn for_each_successor(&self, visit: Visitor) {
        for rank in 0..8 {
            for file in 0..8 {
                let from = Cell { file, rank };
                let Some(piece) = self[from].filter(|piece| piece.color == self.turn) else { continue };
                match piece.role {
                    Role::Pawn => self.pawn_moves(from, visit),
                    Role::Knight => self.piece_moves(from, Role::Knight, &JUMPS, 1, visit),
                    Role::Bishop => self.piece_moves(from, Role::Bishop, &DIAGONAL, 7, visit),
                    Role::Rook => self.piece_moves(from, Role::Rook, &STRAIGHT, 7, visit),
                    Role::Queen => self.piece_moves(from, Role::Queen, &AROUND, 7, visit),
                    Role::King => {
                        self.piece_moves(from, Role::King, &AROUND, 1, visit);
                        self.castling_moves(from, visit);
                    }
                }
            }
        }
    }

    /// The squares of the pieces that check the side to move.
    pub fn checkers(&self) -> Vec<Square> {
        let mut checkers = Vec::new();
        self.for_each_attacker(self.kings[self.turn.index()], !self.turn, |cell| checkers.push(cell.square()));
        checkers
    }

    /// Without an en passant square on which no capture is legal.
    pub fn without_idle_en_passant(&self) -> Mailbox {
        let mut board = self.clone();
        board.en_passant.take_if(|_| self.successors().iter().all(|(played, _)| played.kind != MoveKind::EnPassant));
        board
    }

    /// Without any right to castle or to take en passant.
    pub fn diagram(&self) -> Mailbox {
        let mut board = self.clone();
        (board.may_castle, board.en_passant) = ([[false; 8]; 2], None);
        board
    }

    /// Whether a piece stands on `square`.
    pub fn is_occupied(&self, square: Square) -> bool {
        self[Cell { file: square.file() as i8, rank: square.rank() as i8 }].is_some()
    }

    fn is_attacked(&self, target: Cell, by: Color) -> bool {
        let mut attacked = false;
        self.for_each_attacker(target, by, |_| attacked = true);
        attacked
    }

    fn for_each_attacker(&self, target: Cell, color: Color, mut found: impl FnMut(Cell)) {
        for cell in JUMPS.into_iter().filter_map(|jump| target.offset(jump)) {
            if self[cell] == Some(Piece { color, role: Role::Knight }) {
                found(cell);
            }
        }
        for step in AROUND {
            let mut next = target.offset(step);
            while let Some(cell) = next.filter(|&cell| self[cell].is_none()) {
                next = cell.offset(step);
            }
            let Some(cell) = next else { continue };
            let Some(piece) = self[cell].filter(|piece| piece.color == color) else { continue };
            let is_diagonal = step.0 != 0 && step.1 != 0;
            let is_adjacent = next == target.offset(step);
            let attacks = match piece.role {
                Role::Pawn => is_adjacent && is_diagonal && step.1 == -forward(color),
                Role::Knight => false,
                Role::Bishop => is_diagonal,
                Role::Rook => !is_diagonal,
                Role::Queen => true,
                Role::King => is_adjacent,
            };
            if attacks {
                found(cell);
            }
        }
    }

    fn piece_moves(&self, from: Cell, role: Role, steps: &[Step], range: i8, visit: Visitor) {
        for &(files, ranks) in steps {
            for distance in 1..=range {
                let Some(to) = from.offset((files * distance, ranks * distance)) else { break };
                if self[to].is_none_or(|piece| piece.color != self.turn) {
                    self.try_move(from, to, role, MoveKind::Plain, visit);
                }
                if self[to].is_some() {
                    break;
                }
            }
        }
    }

    fn pawn_moves(&self, from: Cell, visit: Visitor) {
        let ahead = forward(self.turn);
        let empty_ahead = |ranks: i8| from.offset((0, ranks * ahead)).filter(|&to| self[to].is_none());
        if let Some(to) = empty_ahead(1) {
            self.try_pawn_move(from, to, visit);
            if let Some(to) = empty_ahead(2).filter(|_| from.rank == back_rank(self.turn) + ahead) {
                self.try_pawn_move(from, to, visit);
            }
        }
        for to in [-1, 1].into_iter().filter_map(|side| from.offset((side, ahead))) {
            if self[to].is_some_and(|piece| piece.color != self.turn) {
                self.try_pawn_move(from, to, visit);
            } else if self.en_passant == Some(to) {
                self.try_move(from, to, Role::Pawn, MoveKind::EnPassant, visit);
            }
        }
    }

    fn try_pawn_move(&self, from: Cell, to: Cell, visit: Visitor) {
        if to.rank != back_rank(!self.turn) {
            return self.try_move(from, to, Role::Pawn, MoveKind::Plain, visit);
        }
        for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
            self.try_move(from, to, Role::Pawn, MoveKind::Promotion(role), visit);
        }
    }

    fn castling_moves(&self, king: Cell, visit: Visitor) {
        let cells_from_to = |one: Cell, other: Cell| {
            (one.file.min(other.file)..=one.file.max(other.file)).map(move |file| Cell { file, rank: one.rank })
        };
        for file in (0..8).filter(|&file| self.may_castle[self.turn.index()][file as usize]) {
            let rook = Cell { file, rank: king.rank };
            let (king_to, rook_to) = castled(king, rook);
            let is_clear = cells_from_to(king, king_to)
                .chain(cells_from_to(rook, rook_to))
                .all(|cell| cell == king || cell == rook || self[cell].is_none());
            if is_clear && !cells_from_to(king, king_to).any(|cell| self.is_attacked(cell, !self.turn)) {
                self.try_move(king, rook, Role::King, MoveKind::Castle, visit);
            }
        }
    }

    /// Plays the move on a copy, and reports it unless it leaves the king attacked.
    fn try_move(&self, from: Cell, to: Cell, role: Role, kind: MoveKind, visit: Visitor) {
        let color = self.turn;
        let mut next = self.clone();
        let mut arrival = to;
        next[from] = None;
        match kind {
            MoveKind::Plain => next[to] = Some(Piece { color, role }),
            MoveKind::Promotion(role) => next[to] = Some(Piece { color, role }),
            MoveKind::EnPassant => {
                next[Cell { file: to.file, rank: from.rank }] = None;
                next[to] = Some(Piece { color, role });
            }
            MoveKind::Castle => {
                let (king_to, rook_to) = castled(from, to);
                next[to] = None;
                next[rook_to] = Some(Piece { color, role: Role::Rook });
                next[king_to] = Some(Piece { color, role });
                arrival = king_to;
            }
        }
        if role == Role::King {
            next.kings[color.index()] = arrival;
            next.may_castle[color.index()] = [false; 8];
        }
        for (side, touched) in [(color, from), (!color, to)] {
            if touched.rank == back_rank(side) {
                next.may_castle[side.index()][touched.file as usize] = false;
            }
        }
        let is_double_push = role == Role::Pawn && (to.rank - from.rank).abs() == 2;
        next.en_passant = if is_double_push { from.offset((0, forward(color))) } else { None };
        next.turn = !color;
        if !next.is_attacked(next.kings[color.index()], !color) {
            visit(Move { from: from.square(), to: to.square(), role, kind }, &next);
        }
    }
}

/// Where the king and the rook stand after castling.
fn castled(king: Cell, rook: Cell) -> (Cell, Cell) {
    let (king_file, rook_file) = if rook.file > king.file { (6, 5) } else { (2, 3) };
    (Cell { file: king_file, ..king }, Cell { file: rook_file, ..king })
}
