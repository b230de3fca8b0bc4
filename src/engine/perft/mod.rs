//! Asking an engine for perft counts.

mod answer;
mod client;
mod detect;
mod dialect;
mod line;
mod question;

pub use answer::{Answer, parse_answer};
pub use client::{Client, Haste};
pub use detect::detect;
pub use dialect::{Dialect, Protocol};
pub use question::{Posed, Question};
