//! The public face. It wraps the hidden modules, so that they are free to change.

mod check;
mod count;
mod error;
mod position;

pub use check::{Diagnosis, check, check_chess960};
pub use count::{checked_depth, perft};
pub use error::{Error, ErrorKind};
pub use position::Position;
