//! The ways in which an engine fails to answer.

use crate::backend::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum FaultKind {
    Hang,
    Crash,
    Flood,
    Nonsense,
}

/// An engine's misbehaviour. The process is gone by the time this is returned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[error("the engine {message}")]
pub struct Fault {
    pub kind: FaultKind,
    /// Continues "the engine", as in `crashed (exit status: 3)`.
    pub message: String,
    /// What it last wrote to standard output, then to standard error. Not yet safe for a terminal.
    pub last_lines: Vec<String>,
}

/// Why a question to an engine has no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Trouble {
    /// The engine is to blame. The run goes on, with a new process.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// The run is over: it was interrupted, or the engine cannot be started.
    #[error(transparent)]
    Stop(#[from] Stop),
}

impl Trouble {
    /// Parts what ends the run from what is only the outcome for one position.
    pub fn sort<T>(result: Result<T, Trouble>) -> Result<Result<T, Fault>, Stop> {
        match result {
            Ok(answer) => Ok(Ok(answer)),
            Err(Trouble::Fault(fault)) => Ok(Err(fault)),
            Err(Trouble::Stop(stop)) => Err(stop),
        }
    }
}
