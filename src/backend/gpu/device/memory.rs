//! How much memory a count may take on an adapter.

use super::Adapter;
use crate::backend::Config;

/// For a card whose API does not say; few cards have less.
const ASSUMED_MEMORY: u64 = 2 << 30;

impl Adapter {
    /// `--memory`, or by default half of a card's own memory, or a share of the host's.
    pub fn working_memory(&self, config: &Config) -> u64 {
        let own = self.memory();
        match (config.memory, self.identity.uses_host_memory()) {
            // Some drivers overflow into the host's memory, slowly, where they could fail.
            (Some(cap), _) => cap.min(own.map_or(cap, |bytes| bytes - bytes / 10)),
            (None, true) => config.host_memory().min(own.map_or(u64::MAX, |bytes| bytes / 2)),
            (None, false) => own.unwrap_or(ASSUMED_MEMORY) / 2,
        }
    }

    /// The size of a hardware adapter's largest heap of its own, where the API tells.
    pub fn memory(&self) -> Option<u64> {
        if self.identity.is_software() { None } else { largest_vulkan_heap(&self.handle) }
    }
}

#[cfg(any(windows, target_os = "linux"))]
#[allow(unsafe_code, reason = "wgpu does not say how much memory there is, and merging pays by the gigabyte")]
fn largest_vulkan_heap(adapter: &wgpu::Adapter) -> Option<u64> {
    const DEVICE_LOCAL: u32 = 1;
    // SAFETY: the handles are only read, and `adapter` keeps them alive throughout.
    let properties = unsafe {
        let vulkan = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        vulkan.shared_instance().raw_instance().get_physical_device_memory_properties(vulkan.raw_physical_device())
    };
    let heaps = properties.memory_heaps_as_slice().iter();
    heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0).map(|heap| heap.size).max()
}

#[cfg(not(any(windows, target_os = "linux")))]
fn largest_vulkan_heap(_: &wgpu::Adapter) -> Option<u64> {
    None
}

#[cfg(all(test, target_os = "linux"))]
#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_heaps_are_found() {
    assert!(largest_vulkan_heap(&super::adapters()[0].handle).unwrap() >= 1 << 27);
}
