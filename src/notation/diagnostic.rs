//! An error or a warning about input.

use std::ops::Range;

/// What is wrong or odd in a piece of input, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    /// Names the cause, so that repeated warnings can be grouped.
    pub kind: &'static str,
    pub message: String,
    /// The bytes of the parsed text that it points at.
    pub span: Option<Range<usize>>,
}

impl Diagnostic {
    pub fn new(kind: &'static str, message: impl ToString) -> Diagnostic {
        Diagnostic { kind, message: message.to_string(), span: None }
    }
}
