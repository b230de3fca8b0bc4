//! The library's public face. It wraps the private modules, so that they are free to change.

mod counter;
mod options;
mod suite;

pub use counter::Counter;
pub use options::Options;
pub use suite::{Failure, SuiteReport, Unreadable};
