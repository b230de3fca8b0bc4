//! What a player is asked for and what it says, be it our search or an engine.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::chess::Move;

/// The value of mating now; a mate that is `n` plies away is worth `n` less.
pub(super) const MATE: i32 = 30_000;
/// Values further from zero than this are mates.
pub(super) const MATE_BOUND: i32 = MATE - 1000;
pub(super) const INFINITE: i32 = MATE + 1;

/// A search ends at the first of these that it reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Limits {
    pub depth: Option<u8>,
    /// In milliseconds.
    pub movetime: Option<u64>,
    pub nodes: Option<u64>,
}

impl Limits {
    /// The depth, when nothing else limits the search.
    pub fn fixed_depth(&self) -> Option<u8> {
        self.depth.filter(|_| self.movetime.is_none() && self.nodes.is_none())
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.depth.map(|depth| format!("depth {depth}")),
            self.movetime.map(|time| format!("{time} ms")),
            self.nodes.map(|nodes| format!("{nodes} nodes")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" or "))
    }
}

/// How good a position is for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evaluation {
    /// In hundredths of a pawn.
    Cp(i32),
    /// In moves; negative when the side to move is mated.
    Mate(i32),
}

impl Evaluation {
    pub fn cp(self) -> Option<i32> {
        if let Evaluation::Cp(centipawns) = self { Some(centipawns) } else { None }
    }

    pub fn mate(self) -> Option<i32> {
        if let Evaluation::Mate(moves) = self { Some(moves) } else { None }
    }

    pub(super) fn of_value(value: i32) -> Evaluation {
        match value.abs() > MATE_BOUND {
            true => Evaluation::Mate(value.signum() * ((MATE - value.abs() + 1) / 2)),
            false => Evaluation::Cp(value),
        }
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Evaluation::Cp(centipawns) => write!(f, "{:+.2}", f64::from(*centipawns) / 100.0),
            Evaluation::Mate(moves) => write!(f, "#{moves}"),
        }
    }
}

/// The move that a player favours at some moment of its search; the last one is its answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Thought {
    pub favourite: Move,
    pub evaluation: Option<Evaluation>,
    /// The play that it expects, from `favourite` on, as far as that is legal.
    pub line: Vec<Move>,
    /// The word at which the line stopped being legal.
    pub illegal_move: Option<String>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub seconds: f64,
    /// With an answer, the next best moves of an engine that was asked for several.
    pub others: Vec<Thought>,
}

impl Thought {
    /// A move with nothing said about it.
    pub fn bare(favourite: Move, seconds: f64) -> Thought {
        let line = vec![favourite];
        Thought {
            favourite,
            evaluation: None,
            line,
            illegal_move: None,
            depth: None,
            nodes: None,
            seconds,
            others: Vec::new(),
        }
    }

    pub(super) fn of_search(favourite: Move, replies: &[Move], value: i32, depth: u8) -> Thought {
        Thought {
            evaluation: Some(Evaluation::of_value(value)),
            line: [&[favourite], replies].concat(),
            depth: Some(depth.into()),
            ..Thought::bare(favourite, 0.0)
        }
    }
}
