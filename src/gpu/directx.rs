//! What wgpu does not tell of a DirectX 12 adapter. Under another API the answer is none.

/// The bytes of the card's own memory.
#[cfg(windows)]
#[allow(unsafe_code, reason = "wgpu does not say how much memory a card has, and merging pays by the gigabyte")]
pub fn dedicated_memory(adapter: &wgpu::Adapter) -> Option<u64> {
    // SAFETY: the handle is only read, and `adapter` keeps it alive.
    let description = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>()?.raw_adapter().GetDesc2() };
    Some(description.ok()?.DedicatedVideoMemory as u64)
}

#[cfg(not(windows))]
pub fn dedicated_memory(_: &wgpu::Adapter) -> Option<u64> {
    None
}
