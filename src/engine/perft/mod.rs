//! Asking an engine for perft counts.

mod client;
mod command;
mod confirm;
mod detect;
mod dialect;
mod form;
mod line;
mod listen;
mod miss;
mod pace;
mod probe;
mod reading;
mod show;
mod trial;

pub use client::Client;
pub use command::run_command;
pub use detect::{detect, understand};
pub use dialect::Dialect;
pub use form::{DEPTH, FEN, InputLine, Protocol, Values, has_placeholders};
pub use reading::stated_total;
pub use trial::Hints;
