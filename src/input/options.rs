//! What the user and the command say about how files are read.

use super::game::PgnPositions;
use super::pattern::Pattern;
use crate::chess::CastlingMode;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub castling: CastlingMode,
    /// Turns a record's warnings into an error.
    pub strict: bool,
    /// With none, a game gives its last position, unless it is a puzzle.
    pub pgn_positions: Option<PgnPositions>,
    pub purpose: Purpose,
    pub columns: Vec<Rename>,
    /// With any, they are the only form that a line can have.
    pub patterns: Vec<Pattern>,
    /// With none, the file's evidence decides.
    pub first_move: Option<FirstMove>,
    pub scores_from: Option<ScoresFrom>,
    pub keep: Keep,
}

/// What the records are wanted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Counting,
    /// A game from a set-up position is a puzzle, unless its later positions are asked for.
    Solving,
    /// No claim matters, and the comments of games do.
    Describing,
    /// The names of all fields are listed.
    Linting,
}

/// Whose move begins the line of a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FirstMove {
    /// The side to move solves it
    Solver,
    /// The puzzle is the position after the first move, as on Lichess
    Opponent,
}

/// Whom a positive score favours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ScoresFrom {
    White,
    /// The side to move or, in the comment on a move, the side that made it
    Mover,
}

/// The field `name` is read as if it were called `role`.
#[derive(Clone, Debug)]
pub struct Rename {
    pub role: String,
    pub name: String,
}

/// The fields that go into the output.
#[derive(Clone, Debug, Default)]
pub struct Keep {
    pub all: bool,
    pub names: Vec<String>,
}

impl Keep {
    pub fn is_any(&self) -> bool {
        self.all || !self.names.is_empty()
    }

    pub fn wants(&self, name: &str) -> bool {
        self.all || self.names.iter().any(|kept| kept.eq_ignore_ascii_case(name))
    }
}

impl ReadOptions {
    pub fn role_of(&self, name: &str) -> Option<&str> {
        self.columns.iter().find(|rename| rename.name.eq_ignore_ascii_case(name)).map(|rename| rename.role.as_str())
    }

    pub fn reads_claims(&self) -> bool {
        self.purpose != Purpose::Describing
    }

    /// Whether a record's fields are wanted by name, whatever they mean.
    #[inline]
    pub fn wants_fields(&self) -> bool {
        self.purpose == Purpose::Linting || self.keep.is_any()
    }
}
