//! Counting with the shaders.

use super::{Backend, Config, Stop};

/// Opens the adapters that `config` chooses; a software one only if nothing else is there.
pub fn open(_config: &Config) -> Result<Box<dyn Backend>, Stop> {
    Err(Stop::Device("the GPU backend is not built yet".to_owned()))
}

/// Whether a hardware GPU is present.
pub fn has_hardware_adapter() -> bool {
    false
}
