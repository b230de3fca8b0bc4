//! Counting with the shaders.

pub mod device;
mod moves;
mod source;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use device::{Access, Device, Pipeline};
pub use moves::decode_move;
pub use source::{WORKGROUP_SIZE, shader_source};

use super::{Backend, Config, Stop};

/// Opens the adapters that `config` chooses; a software one only if nothing else is there.
pub fn open(_config: &Config) -> Result<Box<dyn Backend>, Stop> {
    Err(Stop::Device("the GPU backend is not built yet".to_owned()))
}

/// Whether a hardware GPU is present.
pub fn has_hardware_adapter() -> bool {
    device::adapters().iter().any(|adapter| !adapter.identity.is_software())
}
