//! What a suite says about one position.

use std::sync::Arc;

use plyforge_core::backend::{Identity, Statistic};

use super::game::Ply;
use super::kept::Kept;
use super::reading::Reading;
use crate::chess::{Move, Position, Square};
use crate::notation::Diagnostic;

/// Where a record came from, and what every report says about it.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub file: Arc<str>,
    /// Counts from 1; none when a whole file is at fault.
    pub line: Option<u64>,
    pub id: Option<String>,
    /// None when the position could not be read.
    pub position: Option<Position>,
    pub warnings: Vec<Diagnostic>,
    /// For a position of a game.
    pub ply: Option<Ply>,
    /// With `--keep`.
    pub kept: Option<Arc<Kept>>,
    pub reading: Option<Arc<Reading>>,
}

/// A record of a file, or what a job made of it. A record that could not be read, a file that
/// could not be opened and a file with no record all come as errors, in their place in the order.
#[derive(Clone, Debug)]
pub struct Entry<T = Record> {
    pub source: Source,
    pub content: Result<T, Diagnostic>,
}

/// What a claim is about. Each command checks some kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimKind {
    Count,
    /// Moves, points and mates.
    Play,
    /// It could not be told.
    Unknown,
}

impl ClaimKind {
    /// The kind of the warning about something that looks like such a claim, and could not be made one.
    pub(super) fn unread(self) -> &'static str {
        match self {
            ClaimKind::Count => "unchecked-count",
            ClaimKind::Play => "unchecked-play",
            ClaimKind::Unknown => "unchecked-field",
        }
    }
}

impl Source {
    /// Whether the record's `pv` has an illegal move, and ends before it.
    pub fn is_line_cut(&self) -> bool {
        self.warnings.iter().any(|warning| warning.kind == "pv-cut-short")
    }

    /// How many things in the record look like claims of these kinds, and could not be read.
    pub fn unread_claims(&self, kinds: &[ClaimKind]) -> usize {
        let is_unread = |name| kinds.iter().chain(&[ClaimKind::Unknown]).any(|kind| kind.unread() == name);
        self.warnings.iter().filter(|warning| is_unread(warning.kind)).count()
    }

    /// For a position that came from no file; `origin` stands in for the file's name.
    pub fn unfiled(origin: &str, position: Position) -> Source {
        Source { file: origin.into(), position: Some(position), ..Source::default() }
    }

    /// `file:line`, and the id in brackets if there is one.
    pub fn label(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let id = self.id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        format!("{}{line}{id}", self.file)
    }
}

impl<T> Entry<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Entry<U> {
        Entry { source: self.source, content: self.content.map(convert) }
    }
}

/// A position and the claims made about it. In a Lichess puzzle it is the position after the
/// opponent's move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub position: Position,
    pub claims: Claims,
}

/// A perft count that a suite expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExpectedCount {
    pub depth: u8,
    pub nodes: u128,
}

/// A column of a perft table, other than the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quantity {
    /// The moves of one kind, among those that lead to the nodes.
    Moves(Statistic),
    Distinct(Identity),
}

impl Quantity {
    /// As `perft` has it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Quantity::Moves(statistic) => statistic.name(),
            Quantity::Distinct(Identity::Positions) => "unique",
            Quantity::Distinct(Identity::Diagrams) => "diagrams",
        }
    }
}

/// What a suite expects in one column at `depth`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExpectedStat {
    pub depth: u8,
    pub stat: Quantity,
    pub count: u128,
}

/// Everything that can be checked or scored about a position. All moves are legal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claims {
    /// In order of depth, none deeper than [`crate::chess::MAX_DEPTH`].
    pub counts: Vec<ExpectedCount>,
    /// In order of depth and column. Each depth is that of one of the counts.
    pub stats: Vec<ExpectedStat>,
    /// `bm`.
    pub best_moves: Vec<Move>,
    /// `am`.
    pub avoid_moves: Vec<Move>,
    /// `pv`, or a puzzle's solution: moves played one after another.
    pub line: Vec<Move>,
    /// Moves to mate; negative when the side to move is mated. Tablebase suites give 0 for a draw.
    pub mate: Option<i32>,
    /// STS and MEA points.
    pub points: Vec<(Move, u32)>,
    /// A puzzle: the solver must find all its moves in `line`, whose first is the best move.
    pub is_puzzle: bool,
    /// How hard a puzzle is, as Lichess rates it.
    pub rating: Option<u16>,
    /// What a puzzle is about, such as `fork`; one word each.
    pub themes: Vec<String>,
    /// The FEN's en passant square, where the position has dropped it only because no capture is legal.
    /// Engines go wrong on just these.
    pub stated_en_passant: Option<Square>,
    /// How often the position has stood on the board, where its game is known.
    pub occurrences: Option<u32>,
    /// What the record says besides, kept so that it can be written again.
    pub notes: Vec<Note>,
}

impl Claims {
    /// Whether a player's move can be held to it.
    pub fn has_play(&self) -> bool {
        let has_moves = !self.best_moves.is_empty() || !self.avoid_moves.is_empty() || !self.points.is_empty();
        has_moves || self.mate.is_some() || self.is_puzzle && !self.line.is_empty()
    }
}

/// An operation that claims nothing, such as a comment. Free text has the opcode `note`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub opcode: &'static str,
    pub text: String,
}
