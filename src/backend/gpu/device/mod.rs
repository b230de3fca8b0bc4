//! An open device, on which every failure is an error value.

mod adapters;
mod cache;
mod memory;
mod pipeline;
mod transfer;

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

pub use adapters::{Adapter, Identity, adapters, choose, has_hardware_adapter};
#[cfg(test)]
pub use pipeline::Proof;
pub use pipeline::{Access, GRID_WIDTH, Pipeline, storage};
pub use transfer::Pending;

use self::cache::Cache;
use crate::backend::{Config, Description, Stop};

/// Clones are handles to the same device.
#[derive(Clone)]
pub struct Device {
    adapter: &'static Adapter,
    pub(super) handle: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// The first error that wgpu reported; its default is to panic.
    fault: Arc<OnceLock<String>>,
    cache: Option<Arc<Cache>>,
}

impl Device {
    /// Opens the adapter that `config` chooses, the best of them if it chooses several.
    pub fn open(config: &Config) -> Result<Device, Stop> {
        Device::on(choose(config.adapter.as_deref())?[0])
    }

    pub fn on(adapter: &'static Adapter) -> Result<Device, Stop> {
        let optional = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::PIPELINE_CACHE;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.handle.features() & optional,
            required_limits: adapter.handle.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (handle, queue) = pollster::block_on(adapter.handle.request_device(&descriptor))
            .map_err(|error| Stop::Device(format!("cannot open {}: {error}", adapter.identity.name)))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        handle.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        handle.set_device_lost_callback(move |_, why| drop(on_loss.set(format!("the device was lost ({why})"))));
        let cache = Cache::open(&handle, &adapter.handle).map(Arc::new);
        Ok(Device { adapter, handle, queue, fault, cache })
    }

    pub fn identity(&self) -> &'static Identity {
        &self.adapter.identity
    }

    pub fn description(&self) -> Description {
        let identity = self.identity();
        Description { backend: "gpu".to_owned(), device: identity.to_string(), software: identity.is_software() }
    }

    /// The most bytes that one buffer of a kernel can have.
    pub fn largest_buffer(&self) -> u64 {
        let limits = self.handle.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(1 << 31)
    }

    /// Fails if anything has gone wrong on this device.
    pub fn check(&self) -> Result<(), Stop> {
        self.fault.get().map_or(Ok(()), |fault| Err(self.failure(fault)))
    }

    pub(super) fn failure(&self, what: impl Display) -> Stop {
        Stop::Device(format!("{}: {what}", self.identity().name))
    }
}
