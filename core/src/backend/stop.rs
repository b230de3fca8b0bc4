//! Why work ended without a result.

use crate::frontier::LevelError;

/// The reasons for which a backend gives no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Stop {
    #[error("interrupted")]
    Interrupted,
    #[error("the count passes 2^128; use a smaller depth")]
    Overflow,
    /// The options ask for something that cannot be done; the text names the flag that mends it.
    #[error("{0}")]
    Usage(String),
    /// No adapter, a lost device, or a batch that did not finish.
    #[error("{0}")]
    Device(String),
    #[error(transparent)]
    Disagreement(Box<Disagreement>),
}

impl From<LevelError> for Stop {
    fn from(error: LevelError) -> Stop {
        match error {
            LevelError::Overflow => Stop::Overflow,
            LevelError::Unreadable(_) => Stop::Device(error.to_string()),
        }
    }
}

/// The smallest position found on which a backend and the one that checks it differ.
#[derive(Clone, Debug, thiserror::Error)]
#[error("backends disagree on {what} of {fen}: {backend} gives {answer}, {checker} gives {checked_answer}")]
pub struct Disagreement {
    pub fen: String,
    /// Such as `perft 2`.
    pub what: String,
    pub backend: String,
    pub answer: String,
    pub checker: &'static str,
    pub checked_answer: String,
}
