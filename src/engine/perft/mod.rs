//! Asking an engine for perft counts.

mod answer;
mod client;
mod detect;
mod dialect;
mod line;

pub use answer::parse_answer;
pub use client::Client;
pub use detect::detect;
pub use dialect::{Dialect, Protocol};

pub use crate::diagnosis::{Generator, Question, StatedPosition, Wait};
