//! Counting a piece of work on one device.
//!
//! The host uploads roots and reads back totals; all positions between stay on the device. A
//! *level* holds the nodes of one ply. It is measured, and expanded chunk by chunk into the next
//! level, which is counted and emptied whenever it is full.

mod assignment;
mod blocks;
mod checkpoint;
mod clock;
mod counter;
mod each;
mod executor;
mod fill;
mod gather;
mod grid;
mod kernels;
mod layout;
mod level;
mod method;
mod pool;
mod recorder;
mod samples;
mod sizes;
mod tables;
mod totals;
mod traversal;

pub use assignment::{Assignment, Metric, overlap, paths};
pub use checkpoint::Checkpoint;
pub use counter::DeviceCounter;
pub use executor::Request;
#[cfg(any(test, feature = "internals"))]
pub use kernels::Stage;
pub use method::{Method, WORKGROUP_SIZES};
pub use totals::most_trees;
