//! Exact proofs of mate.
//!
//! A backend only answers [`Question`]s, with yes or no. An [`Inquiry`] chooses the questions and
//! reads the length, the keys and the line from the answers, so all backends give the same ones.
//! As in chess problems, the fifty-move rule and repetition play no part.

mod check;
pub mod cpu;
#[cfg(feature = "gpu")]
pub mod gpu;
mod inquiry;
pub mod plain;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

pub use check::Checker;
pub use inquiry::{Finding, Inquiry, Mate};

use crate::backend::Watch;
use crate::chess::{Move, Position};

/// The longest mate that can be asked for, so that its plies fit a byte.
pub const MAX_MOVES: u8 = 127;

/// Can mate be forced within `plies`? By the side to move if they are odd, against it if even.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub position: Position,
    pub plies: u8,
}

/// None when the limit was reached first.
pub type Answer = Option<bool>;

/// When to give up.
#[derive(Clone, Copy, Debug)]
pub struct Limit<'a> {
    deadline: Option<Instant>,
    watch: &'a Watch,
}

impl<'a> Limit<'a> {
    /// When `time` has passed, if there is one, or when `watch` is interrupted.
    pub fn after(time: Option<Duration>, watch: &'a Watch) -> Limit<'a> {
        Limit { deadline: time.and_then(|time| Instant::now().checked_add(time)), watch }
    }

    fn is_reached(&self) -> bool {
        self.watch.is_interrupted() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// Whether the legal move `played` forces mate in at most `moves`, itself included. It runs on
/// the calling thread, with a table of at most 64 MiB.
pub fn is_key(position: &Position, played: Move, moves: u8, limit: Limit) -> Answer {
    let Some(later_moves) = moves.min(MAX_MOVES).checked_sub(1) else { return Some(false) };
    let memory = cpu::Allowance::new(64 << 20);
    let table = cpu::Table::new(&memory, 1);
    cpu::Search::new(&table).answer(&Question { position: position.after(played), plies: 2 * later_moves }, limit)
}
