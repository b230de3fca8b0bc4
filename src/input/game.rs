//! The main line of a game, and which of its positions become records.

use crate::chess::{Bitboard, Color, Move, Position, Role};

/// The rules end every game before this.
pub const MAX_PLIES: usize = 20_000;

/// The positions of a game that become records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum PgnPositions {
    /// The one before the first move
    First,
    /// The one after the last move
    Last,
    /// Those two, and each between them
    All,
}

#[derive(Clone, Debug)]
pub struct Game {
    /// One for each ply, from 0.
    positions: Vec<Position>,
    /// They end before the first null move.
    moves: Vec<Move>,
    /// What the game's tags say, as in "Mate in two".
    pub stated_mate: Option<i32>,
}

impl Game {
    pub fn from(start: Position) -> Game {
        // Most games fit, and are then never copied as they grow.
        const USUAL_PLIES: usize = 200;
        let mut positions = Vec::with_capacity(USUAL_PLIES);
        positions.push(start);
        Game { positions, moves: Vec::with_capacity(USUAL_PLIES), stated_mate: None }
    }

    pub fn plies(&self) -> usize {
        self.positions.len() - 1
    }

    pub fn at(&self, ply: usize) -> &Position {
        &self.positions[ply]
    }

    pub fn end(&self) -> &Position {
        self.at(self.plies())
    }

    /// The moves before the first null move.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// `played` must be legal.
    #[inline]
    pub fn play(&mut self, played: Move) {
        if self.moves.len() == self.plies() {
            self.moves.push(played);
        }
        self.positions.push(self.end().after(played));
    }

    /// Plays a null move, unless the side to move is in check.
    pub fn pass(&mut self) -> Option<()> {
        let end = self.end();
        let number = end.fullmove_number().saturating_add(u32::from(end.turn() == Color::Black));
        self.positions.push(end.after_pass()?.with_clocks(end.halfmove_clock().saturating_add(1), number));
        Some(())
    }

    /// How often the position at `ply` has stood on the board by then.
    pub fn occurrences(&self, ply: usize) -> u32 {
        let position = self.at(ply);
        let reversible = &self.positions[ply.saturating_sub(position.halfmove_clock() as usize)..=ply];
        reversible.iter().rev().step_by(2).filter(|earlier| earlier.repeats(position)).count() as u32
    }

    /// The ply at which `position` stands on the board; of several, the one with its clocks, or else the last.
    pub fn ply_of(&self, position: &Position) -> Option<usize> {
        let exact = self.positions.iter().position(|reached| reached == position);
        exact.or_else(|| self.positions.iter().rposition(|reached| reached.repeats(position)))
    }

    /// Whether it starts from anything but the start of a game of chess or Chess960.
    pub fn is_set_up(&self) -> bool {
        let (start, board) = (self.at(0), self.at(0).board());
        let is_at_home = |color: Color| {
            let pawns = Bitboard::rank(color.rank(1));
            board.pieces(color, Role::Pawn) == pawns && board.by_color(color) == pawns | Bitboard::rank(color.rank(0))
        };
        !(start.turn() == Color::White && Color::ALL.into_iter().all(is_at_home))
    }
}
