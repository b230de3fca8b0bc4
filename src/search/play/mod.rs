//! The built-in player: a selective search against the clock, and an exact one to a fixed depth,
//! whose value the CPU and the shaders must agree on.

#[cfg(feature = "gpu")]
pub mod device;
mod eval;
pub mod exact;
mod key;
mod order;
pub mod selective;
mod thought;
mod tree;

pub use thought::{Evaluation, Limits, Thought};
