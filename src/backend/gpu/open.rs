//! The device layer, as the options of a run ask for it.

use std::sync::Arc;

use plyforge_core::backend::{Description, Stop};

use crate::backend::config::Config;
use crate::gpu::{Adapter, Device, Identity, Session, choose};

pub fn describe(identity: &Identity) -> Description {
    Description { backend: "gpu".to_owned(), device: identity.to_string(), software: identity.is_software() }
}

/// The first of those that `config` chooses.
pub fn best_adapter(config: &Config) -> Result<Adapter, Stop> {
    Ok(choose(config.adapter.as_deref())?.swap_remove(0))
}

/// A session for work that one adapter does alone. `prepare` is told how many bytes it may take.
pub fn session<T>(
    adapter: Adapter,
    config: &Config,
    prepare: impl Fn(Device, u64) -> Result<T, Stop> + Send + 'static,
) -> Result<Session<T>, Stop> {
    let memory = adapter.working_memory(config.memory, config.host_memory());
    let warn = config.warn.clone();
    Session::open(adapter, Arc::new(move |text| warn.say(text)), move |device| {
        let bytes = device.affordable(memory).min(device.largest_buffer());
        prepare(device, bytes)
    })
}
