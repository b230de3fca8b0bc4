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
mod question;
#[cfg(test)]
mod tests;

pub use check::Checker;
pub use inquiry::{Finding, Inquiry, Mate};
pub use question::{Answer, Limit, MAX_MOVES, Question};

use crate::chess::{Move, Position};

/// Whether the legal move `played` forces mate in at most `moves`, itself included. It runs on
/// the calling thread, with a table of at most 64 MiB.
pub fn is_key(position: &Position, played: Move, moves: u8, limit: Limit) -> Answer {
    let Some(later_moves) = moves.min(MAX_MOVES).checked_sub(1) else { return Some(false) };
    let memory = cpu::Allowance::new(64 << 20);
    let table = cpu::Table::new(&memory, 1);
    cpu::Search::new(&table).answer(&Question { position: position.after(played), plies: 2 * later_moves }, limit)
}
