//! Timing a fixed workload on each backend and kernel, and on other programs.

mod own;
mod peer;
mod results;
mod runner;
mod saved;
mod series;
mod workload;

pub use peer::Peer;
pub use results::{BenchSummary, Contender, Measurement, Status, Timing};
pub use saved::SavedRun;
pub use series::{Request, Series};
pub use workload::{Size, Subject};
