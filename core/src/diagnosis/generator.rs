//! The two sides of a comparison: the move generator under test, and our own counts.

use super::fault::Trouble;
use super::question::Question;
use crate::backend::{Stop, Watch};
use crate::chess::Position;
use crate::notation::uci::CastlingStyle;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub nodes: u128,
    /// Moves as the engine spells them, in its order; none if it gives only totals.
    pub divide: Option<Vec<(String, u128)>>,
}

/// What an engine says of its position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    /// Those of a FEN; none for one that the engine does not keep.
    pub fields: [Option<String>; 6],
    pub key: Option<String>,
}

impl std::fmt::Display for Shown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let key = self.key.as_ref().map(|key| format!("with key {key}"));
        f.write_str(&Vec::from_iter(self.fields.iter().chain([&key]).flatten().map(String::as_str)).join(" "))
    }
}

/// How long an engine may be silent over even the smallest count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Long enough to call it a hang; `--timeout` if that is given.
    Full,
    /// Long enough to confirm a hang that is expected.
    Confirm,
    /// For trying many positions on an engine that is known to hang.
    Explore,
}

/// A move generator under test.
pub trait Generator {
    /// `about` is the count that is expected, which says how long the answer may take.
    fn ask(&mut self, question: &Question, about: u128, wait: Wait, watch: &Watch) -> Result<Answer, Trouble>;

    /// Whether a question may hold moves. If not, what making a move does shows only in counts.
    fn plays_moves(&self) -> bool;

    /// Its state at the end of `question`, or else as the last count left it. None if it does not show that.
    fn show(&mut self, _question: Option<&Question>, _watch: &Watch) -> Result<Option<Shown>, Trouble> {
        Ok(None)
    }

    /// What a user types to see that state.
    fn showing_command(&self) -> Option<String> {
        None
    }

    /// Has the next question go to a new process.
    fn restart(&mut self);

    /// How reports write the moves of `question`.
    fn style(&self, question: &Question) -> CastlingStyle;

    /// What a user types to put `question` by hand.
    fn by_hand(&self, question: &Question) -> Vec<String>;

    /// The command that finds a fault at `question` again; empty if there is none.
    fn reproduction(&self, question: &Question) -> String;
}

/// The source of the right counts.
pub trait Oracle {
    /// The nodes `depth` plies below each position.
    fn count(&self, positions: &[Position], depth: u8, watch: &Watch) -> Result<Vec<u128>, Stop>;

    fn nodes(&self, position: &Position, depth: u8, watch: &Watch) -> Result<u128, Stop> {
        Ok(self.count(&[*position], depth, watch)?[0])
    }
}

/// [`count_small`] as the oracle.
pub struct SmallCounts;

impl Oracle for SmallCounts {
    fn count(&self, positions: &[Position], depth: u8, _: &Watch) -> Result<Vec<u128>, Stop> {
        Ok(positions.iter().map(|position| count_small(position, depth)).collect())
    }
}

/// For trees so small that they are done sooner than a backend is woken.
pub fn count_small(position: &Position, depth: u8) -> u128 {
    match depth {
        0 => 1,
        1 => position.count_legal_moves().into(),
        _ => position.legal_moves().iter().map(|&played| count_small(&position.after(played), depth - 1)).sum(),
    }
}
