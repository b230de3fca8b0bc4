//! An open device, on which every failure is an error value.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use plyforge_core::backend::Stop;

use super::adapter::{Adapter, Identity};
use super::cache::PipelineCache;
#[cfg(test)]
use super::faults::{Fault, Faults};

/// Clones are handles to the same device.
#[derive(Clone)]
pub struct Device {
    pub identity: Arc<Identity>,
    /// How often this adapter has failed. Each time makes submissions and buffers smaller.
    pub backoff: u32,
    pub(super) handle: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// The first error that wgpu reported; its default is to panic.
    error: Arc<OnceLock<String>>,
    pub(super) cache: Option<Arc<PipelineCache>>,
    /// The staging buffer of the last read, for the next.
    pub(super) last_read: Arc<Mutex<Option<wgpu::Buffer>>>,
    #[cfg(test)]
    pub(super) faults: Faults,
}

impl Device {
    pub fn open(adapter: &Adapter, backoff: u32) -> Result<Device, Stop> {
        let optional = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::PIPELINE_CACHE;
        let required_limits = adapter.handle.limits();
        #[cfg(test)]
        let faults = adapter.faults.of_next_device();
        #[cfg(test)]
        let required_limits = faults
            .strike(|fault| match fault {
                Fault::DoesNotOpen => Some(u64::MAX),
                Fault::SmallBindings(bytes) => Some(bytes),
                _ => None,
            })
            .map_or(required_limits.clone(), |bytes| wgpu::Limits {
                max_storage_buffer_binding_size: bytes,
                ..required_limits
            });
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.handle.features() & optional,
            required_limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (handle, queue) = pollster::block_on(adapter.handle.request_device(&descriptor))
            .map_err(|error| Stop::Device(format!("cannot open {}: {error}", adapter.identity.name)))?;

        let error = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (error.clone(), error.clone());
        handle.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        handle.set_device_lost_callback(move |_, why| drop(on_loss.set(format!("the device was lost ({why})"))));
        Ok(Device {
            identity: Arc::new(adapter.identity.clone()),
            backoff,
            cache: PipelineCache::open(&handle, &adapter.handle).map(Arc::new),
            last_read: Arc::default(),
            handle,
            queue,
            error,
            #[cfg(test)]
            faults,
        })
    }

    /// The most bytes that one buffer of a kernel can have.
    pub fn largest_buffer(&self) -> u64 {
        let limits = self.handle.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(1 << 31)
    }

    pub fn largest_workgroup(&self) -> u32 {
        let limits = self.handle.limits();
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x)
    }

    /// The bytes that a workgroup's variables can have.
    pub fn workgroup_memory(&self) -> u32 {
        self.handle.limits().max_compute_workgroup_storage_size
    }

    /// What to take of `memory` bytes. An earlier failure may have been a lack of it; a small amount is left as it is.
    pub fn affordable(&self, memory: u64) -> u64 {
        (memory >> (2 * self.backoff)).max(memory.min(16 << 20))
    }

    /// Fails if anything has gone wrong on this device.
    pub fn check(&self) -> Result<(), Stop> {
        self.error.get().map_or(Ok(()), |error| Err(self.failure(error)))
    }

    /// A driver's text may run over many lines, and a warning is one.
    pub fn failure(&self, what: impl Display) -> Stop {
        let words = what.to_string();
        Stop::Device(format!("{}: {}", self.identity.name, words.split_whitespace().collect::<Vec<_>>().join(" ")))
    }
}
