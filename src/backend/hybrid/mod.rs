//! One count, shared by demand between the host's threads and any number of devices.
//!
//! The host merges the upper plies as it always does. Each device has a thread of its own, and is handed pieces of the
//! last level while the host's threads work through the rest. The host never waits for a device: it counts again
//! whatever is still out when it has nothing else to do.

mod adapters;
mod batch;
mod dispatch;
mod level;
mod one_adapter;
mod scheduler;
#[cfg(any(test, feature = "internals"))]
pub mod simulation;
mod sizing;
mod takers;
#[cfg(test)]
mod tests;

pub use adapters::open;
