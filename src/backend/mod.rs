//! Choosing what counts, the GPU's count, and the cross-check round them. The host's backends are the core's.

#[cfg(feature = "gpu")]
mod clock;
mod config;
mod counter;
#[cfg(feature = "gpu")]
pub mod device;
#[cfg(feature = "gpu")]
mod direct;
mod dispute;
#[cfg(feature = "gpu")]
pub mod gpu;
mod memory;
mod scratch;
#[cfg(feature = "gpu")]
pub mod share;
#[cfg(test)]
mod tests;
#[cfg(feature = "gpu")]
pub mod trial;

pub use config::{BackendChoice, Config, CrossCheck, Kernel, Warn};
pub use counter::Counter;
#[cfg(not(feature = "gpu"))]
pub use counter::no_gpu_build;
pub use memory::available_memory;
pub use scratch::{LimitCause, Scratch, ScratchEvent, free_space};
