//! Counting one cargo on one device.
//!
//! The host uploads roots and reads back totals; all positions between stay on the device. A
//! *level* holds the nodes of one ply. It is measured, and expanded chunk by chunk into the next
//! level, which is counted and emptied whenever it is full.

mod blocks;
mod counter;
mod executor;
mod expand;
mod gather;
mod grid;
mod kernels;
mod layout;
mod level;
mod merge;
mod method;
mod plies;
mod pool;
mod recorder;
mod samples;
mod sizes;
mod tables;
#[cfg(test)]
mod tests;
mod totals;
mod traversal;

pub use counter::DeviceCounter;
pub use executor::Assignment;
#[cfg(any(test, feature = "internals"))]
pub use kernels::Stage;
pub use method::Method;
