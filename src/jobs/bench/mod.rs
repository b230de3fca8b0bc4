//! Timing a fixed workload on each backend and kernel, and on other programs.

mod own;
mod peer;
mod ratio;
mod results;
mod runner;
mod saved;
mod series;
mod workload;

pub use peer::Peer;
pub use ratio::Ratio;
pub use results::{BenchSummary, Contender, Measurement, Status, Timing, label};
pub use saved::SavedRun;
pub use series::{Request, Series};
pub use workload::{Size, Subject};
