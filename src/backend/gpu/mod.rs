//! Counting with the shaders.

mod backend;
pub mod count;
mod open;
#[cfg(test)]
mod tests;
mod tuning;

pub use backend::GpuBackend;
pub use open::{best_adapter, describe, retries, session};
