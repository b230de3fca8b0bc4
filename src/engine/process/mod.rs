//! An engine as a child process.

mod child;
mod engine;
mod fingerprint;
mod greeter;
mod group;
mod input;
mod interface;
mod launch;
mod lines;
mod log;
mod output;
mod quoting;

pub use child::{Deadline, Process};
pub use engine::Engine;
pub use greeter::{GREETING_QUIET, Greeter};
pub use group::kill_all;
pub use interface::{Interface, Introduction, PositionCommand};
pub use launch::{CommandLine, EngineOption, Launch, is_one_line};
#[cfg(feature = "internals")]
pub use lines::LineBuffer;
pub use log::{HEADING as LOG_HEADING, Log};
pub use output::Output;
pub use quoting::Quoting;
