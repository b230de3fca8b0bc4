//! What wgpu does not tell of a Vulkan adapter. Under another API every answer is none.

#[derive(Clone, Copy, Debug)]
pub struct Heap {
    pub size: u64,
    /// What this process could still have; the whole size if the driver keeps no budget.
    pub free: u64,
}

#[cfg(any(windows, target_os = "linux"))]
#[allow(unsafe_code, reason = "wgpu does not say how much memory is free, and merging pays by the gigabyte")]
pub fn largest_heap(adapter: &wgpu::Adapter) -> Option<Heap> {
    use ash::vk;
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    // SAFETY: the handles are only read, and `adapter` keeps them alive. The second query is made only where the
    // instance and the driver have it.
    let memory = unsafe {
        let vulkan = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        let (instance, card) = (vulkan.shared_instance(), vulkan.raw_physical_device());
        let has_budget = vulkan.physical_device_capabilities().supports_extension(ash::ext::memory_budget::NAME);
        if has_budget && instance.instance_api_version() >= vk::API_VERSION_1_1 {
            let mut query = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
            instance.raw_instance().get_physical_device_memory_properties2(card, &mut query);
        }
        instance.raw_instance().get_physical_device_memory_properties(card)
    };
    let heaps = memory.memory_heaps_as_slice().iter().zip(budget.heap_budget.into_iter().zip(budget.heap_usage));
    let own = heaps.filter(|(heap, _)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let (heap, (allowed, used)) = own.max_by_key(|(heap, _)| heap.size)?;
    Some(Heap { size: heap.size, free: if allowed == 0 { heap.size } else { allowed.saturating_sub(used) } })
}

#[cfg(any(windows, target_os = "linux"))]
#[allow(unsafe_code, reason = "wgpu either hides a driver that claims no conformance, or does not say that it is one")]
pub fn is_conformant(adapter: &wgpu::Adapter) -> Option<bool> {
    use ash::vk;
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    // SAFETY: as above.
    unsafe {
        let vulkan = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        let (instance, capabilities) = (vulkan.shared_instance(), vulkan.physical_device_capabilities());
        let tells = capabilities.properties().api_version >= vk::API_VERSION_1_2
            || capabilities.supports_extension(ash::khr::driver_properties::NAME);
        if !tells || instance.instance_api_version() < vk::API_VERSION_1_1 {
            return None;
        }
        let mut query = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        instance.raw_instance().get_physical_device_properties2(vulkan.raw_physical_device(), &mut query);
    }
    Some(driver.conformance_version.major > 0)
}

#[cfg(not(any(windows, target_os = "linux")))]
pub fn largest_heap(_: &wgpu::Adapter) -> Option<Heap> {
    None
}

#[cfg(not(any(windows, target_os = "linux")))]
pub fn is_conformant(_: &wgpu::Adapter) -> Option<bool> {
    None
}
