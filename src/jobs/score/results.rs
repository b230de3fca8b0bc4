//! What `score` finds for one record. `--resume` and `--baseline` read this back from JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::chess::Move;
use crate::diagnosis::Fault;
use crate::input::Claims;
use crate::jobs::resume::Keyed;
use crate::jobs::verify::CheckedCount;
use crate::jobs::{Account, Count};
use crate::notation::uci::{self, CastlingStyle};
use crate::search::play::{Evaluation, Limits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Solved,
    Failed,
    #[default]
    Skipped,
}

/// Who plays, and for how long.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Terms {
    /// The name that the player gives itself.
    pub player: String,
    /// None for the built-in search.
    pub engine: Option<EngineSetup>,
    pub limits: Limits,
    /// A search ends once a right move has stood for this many iterations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub early_stop: Option<u32>,
    /// Whether an engine is told the length of a claimed mate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub go_mate: bool,
    /// The options that chose a backend or a cross-check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
}

impl Terms {
    pub fn limits_in_words(&self) -> String {
        let early_stop =
            self.early_stop.map(|iterations| format!(" with --early-stop {iterations}")).unwrap_or_default();
        format!("{}{early_stop}{}", self.limits, if self.go_mate { " with --go-mate" } else { "" })
    }

    /// In order of name, which makes no difference to an engine.
    pub fn options_in_words(&self) -> String {
        let mut options = self.engine.as_ref().map(|engine| engine.options.clone()).unwrap_or_default();
        options.sort();
        if options.is_empty() { "none".to_owned() } else { options.join(" ") }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EngineSetup {
    pub command: String,
    /// `NAME=VALUE`.
    pub options: Vec<String>,
    /// The lines of `--init`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub init: Vec<String>,
    /// A hash of the engine's files. Runs of 0.2 have none, so nothing says that they are of today's build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
}

/// A record's claims, with moves in UCI.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Expected {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub best: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub avoid: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mate: Option<i32>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub points: BTreeMap<String, u32>,
    /// A puzzle's solution, with the opponent's replies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub puzzle: Vec<String>,
    /// Depths and their node counts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub counts: Vec<(u8, String)>,
}

impl Expected {
    pub fn of(claims: &Claims, style: CastlingStyle) -> Expected {
        Expected {
            best: written(&claims.best_moves, style),
            avoid: written(&claims.avoid_moves, style),
            mate: claims.mate,
            points: claims.points.iter().map(|&(played, points)| (uci::write(played, style), points)).collect(),
            puzzle: if claims.is_puzzle { written(&claims.line, style) } else { Vec::new() },
            counts: claims.counts.iter().map(|count| (count.depth, count.nodes.to_string())).collect(),
        }
    }
}

pub fn written(moves: &[Move], style: CastlingStyle) -> Vec<String> {
    moves.iter().map(|&played| uci::write(played, style)).collect()
}

/// A point in a search.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub seconds: f64,
    pub depth: Option<u32>,
    pub nodes: Option<Count>,
}

/// How an answer stands to a claim of mate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MateFindings {
    /// The player announced a mate for the right side.
    pub found: bool,
    /// That mate is no longer than the claim.
    pub shortest: bool,
    /// It announced a mate for the other side.
    pub wrong_sign: bool,
    /// Its line has an illegal move, or does not mate when it should.
    pub illegal_line: bool,
    /// The mate prover found a defence.
    pub refuted: bool,
    /// There is neither a proof, nor a line to mate that the prover finds no fault in.
    #[serde(default)]
    pub unproved: bool,
}

/// How far the player got in a puzzle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PuzzleFindings {
    /// The moves that the solver must find.
    pub moves: usize,
    pub found: usize,
    pub wrong_move: Option<String>,
}

/// The result for the same position and claims in the baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub status: Status,
    #[serde(rename = "move")]
    pub played: Option<String>,
    pub points: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scored {
    pub status: Status,
    #[serde(rename = "move")]
    pub played: Option<String>,
    pub points: u32,
    pub max_points: u32,
    pub expected: Expected,
    /// A puzzle's, as its file gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<u16>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub themes: Vec<String>,
    pub evaluation: Option<Evaluation>,
    pub pv: Vec<String>,
    /// The whole search.
    pub searched: Option<Effort>,
    /// Since when the answer was right.
    pub solved_at: Option<Effort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mate: Option<MateFindings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub puzzle: Option<PuzzleFindings>,
    /// Of the searches for all the moves of a puzzle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub puzzle_nodes: Option<Count>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counts: Vec<CheckedCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// Why the record was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(rename = "baseline", skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub resumed: bool,
    #[serde(flatten)]
    pub terms: Terms,
    #[serde(skip)]
    pub account: Account,
}

impl Keyed for Scored {
    fn covers(&self, other: &Scored) -> bool {
        self.terms == other.terms && self.expected == other.expected
    }
}

impl Scored {
    pub fn skipped(terms: Terms, expected: Expected, reason: &str) -> Scored {
        Scored { terms, expected, reason: Some(reason.to_owned()), ..Scored::default() }
    }

    /// Adds the outcome of one part of a record. It is solved only if every part is.
    pub fn grade(&mut self, holds: bool, points: u32, max_points: u32) {
        let is_first_part = self.status == Status::Skipped;
        if is_first_part {
            (self.points, self.max_points, self.reason) = (points, max_points, None);
        } else if !holds {
            (self.points, self.solved_at) = (0, None);
        }
        self.status = if holds && self.status != Status::Failed { Status::Solved } else { Status::Failed };
    }

    /// Whether it was solved in the baseline, if that differs from now.
    pub fn was_solved(&self) -> Option<bool> {
        self.change.as_ref().filter(|before| before.status != self.status).map(|before| before.status == Status::Solved)
    }
}
