//! The library's public face. It wraps the private modules, so that they are free to change.

mod counter;
mod error;
mod options;
mod position;
mod suite;

pub use counter::Counter;
pub use error::{Error, ErrorKind};
pub use options::Options;
pub use position::Position;
pub use suite::{Failure, SuiteReport, Unreadable};
