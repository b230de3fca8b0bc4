//! The libraries' one error type.

use crate::backend::Stop;

/// Why there is no result. Its text is meant for people and may change; its kind is stable.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What went wrong, broadly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A FEN, a move, a depth or an option cannot be used.
    Input,
    /// A count passes 2^128.
    Overflow,
    /// There is no adapter, or the device failed.
    Device,
    /// Two backends gave different counts, so none can be trusted.
    Disagreement,
}

impl Error {
    /// What went wrong, broadly.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    #[doc(hidden)]
    pub fn input(message: impl ToString) -> Error {
        Error { kind: ErrorKind::Input, message: message.to_string() }
    }

    #[doc(hidden)]
    pub fn stopped(stop: Stop) -> Error {
        let kind = match stop {
            Stop::Usage(_) => ErrorKind::Input,
            Stop::Overflow => ErrorKind::Overflow,
            Stop::Device(_) | Stop::Interrupted => ErrorKind::Device,
            Stop::Disagreement(_) => ErrorKind::Disagreement,
        };
        Error { kind, message: stop.to_string() }
    }
}
