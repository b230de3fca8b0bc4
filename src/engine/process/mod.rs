//! An engine as a child process.

mod child;
mod engine;
mod group;
mod launch;
mod lines;

pub use child::{Deadline, Process};
pub use engine::Engine;
pub use group::kill_all;
pub use launch::{CommandLine, EngineOption, Launch};
pub use lines::LineBuffer;

pub use crate::diagnosis::{Fault, FaultKind, Trouble};
