//! Exact proofs of mate.
//!
//! A backend only answers [`Question`]s, with yes or no. An [`Inquiry`] chooses the questions and
//! reads the length, the keys and the line from the answers, so all backends give the same ones. The CPU
//! also looks ahead for a mate that may not be the shortest, and tells the inquiry of it.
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
mod variations;
mod walk;

pub use check::Checker;
pub use inquiry::{Finding, Inquiry, Mate, Solution};
pub use question::{Answer, Limit, MAX_MOVES, Question, plies_of};
pub use variations::{Variation, Variations};
