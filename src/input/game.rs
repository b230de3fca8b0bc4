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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameResult {
    Win(Color),
    Draw,
}

impl GameResult {
    pub fn read(text: &str) -> Option<GameResult> {
        match text {
            "1-0" | "1–0" => Some(GameResult::Win(Color::White)),
            "0-1" | "0–1" => Some(GameResult::Win(Color::Black)),
            "1/2-1/2" | "1/2" | "½-½" | "½–½" => Some(GameResult::Draw),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            GameResult::Win(Color::White) => "1-0",
            GameResult::Win(Color::Black) => "0-1",
            GameResult::Draw => "1/2-1/2",
        }
    }

    pub fn winner(self) -> Option<Color> {
        if let GameResult::Win(color) = self { Some(color) } else { None }
    }
}

/// An evaluation, for the side that made the move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    Cp(i16),
    Mate(i16),
}

/// What the comment on a move says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remarks {
    /// The time that the mover had left.
    pub clock_ms: Option<u32>,
    pub score: Option<Score>,
}

/// Where a position stands in its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ply {
    pub number: u16,
    /// None at the end of the game, and before a null move.
    pub played: Option<Move>,
    pub remarks: Remarks,
    pub result: Option<GameResult>,
}

/// Who moves first in a puzzle of some form, as a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presumed {
    Solver,
    /// The solver, since the file calls the line a solution.
    NamedSolution,
    /// As on Lichess.
    Opponent,
}

#[derive(Clone, Debug)]
pub struct Game {
    /// One for each ply, from 0.
    positions: Vec<Position>,
    /// Without the null moves.
    moves: Vec<Move>,
    /// The plies at which the turn was passed.
    passes: Vec<usize>,
    /// By ply, as far as there are any.
    remarks: Vec<Remarks>,
    pub result: Option<GameResult>,
    pub presumed: Presumed,
    /// What the game's tags say, as in "Mate in two".
    pub stated_mate: Option<i32>,
}

impl Game {
    pub fn from(start: Position) -> Game {
        // Most games fit, and are then never copied as they grow.
        const USUAL_PLIES: usize = 200;
        let mut positions = Vec::with_capacity(USUAL_PLIES);
        positions.push(start);
        Game {
            positions,
            moves: Vec::with_capacity(USUAL_PLIES),
            passes: Vec::new(),
            remarks: Vec::new(),
            result: None,
            presumed: Presumed::Solver,
            stated_mate: None,
        }
    }

    pub fn presuming(self, presumed: Presumed) -> Game {
        Game { presumed, ..self }
    }

    /// Gives back its spare memory, and tells how much it still takes.
    pub fn shrink(&mut self) -> usize {
        self.positions.shrink_to_fit();
        self.moves.shrink_to_fit();
        size_of::<Game>() + size_of_val(&*self.positions) + size_of_val(&*self.moves) + size_of_val(&*self.remarks)
    }

    pub fn ply(&self, ply: usize) -> Ply {
        let earlier_passes = self.passes.binary_search(&ply).err();
        Ply {
            number: ply as u16,
            played: earlier_passes.and_then(|passes| self.moves.get(ply - passes).copied()),
            remarks: self.remarks.get(ply).copied().unwrap_or_default(),
            result: self.result,
        }
    }

    /// Those on the last move, and the side that made it.
    pub fn last_remarks(&mut self) -> Option<(&mut Remarks, Color)> {
        let (plies, mover) = (self.plies(), !self.end().turn());
        self.remarks.resize(plies, Remarks::default());
        self.remarks.last_mut().map(|remarks| (remarks, mover))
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
        &self.moves[..self.passes.first().map_or(self.moves.len(), |&ply| ply)]
    }

    /// `played` must be legal.
    #[inline]
    pub fn play(&mut self, played: Move) {
        self.moves.push(played);
        self.positions.push(self.end().after(played));
    }

    /// Plays a null move, unless the side to move is in check.
    pub fn pass(&mut self) -> Option<()> {
        let end = self.end();
        let number = end.fullmove_number().saturating_add(u32::from(end.turn() == Color::Black));
        self.positions.push(end.after_pass()?.with_clocks(end.halfmove_clock().saturating_add(1), number));
        self.passes.push(self.plies() - 1);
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
