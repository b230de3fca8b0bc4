//! Counting with the shaders.

mod backend;
pub mod count;
pub mod device;
mod pieces;
mod source;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod worker;

pub use device::{Access, Device, Pipeline, has_hardware_adapter};
pub use source::{WORKGROUP_SIZE, shader_source};

use super::{Backend, Config, Stop};

/// Opens the adapters that `config` chooses; a software one only if nothing else is there.
pub fn open(config: &Config) -> Result<Box<dyn Backend>, Stop> {
    let started = std::time::Instant::now();
    let adapters = device::choose(config.adapter.as_deref())?;
    Ok(Box::new(backend::GpuBackend::open(&adapters, config, started)?))
}
