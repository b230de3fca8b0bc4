//! Checking the counts of perft suites.

mod results;

pub use results::{Caps, CheckedCount, Status, Tally};
