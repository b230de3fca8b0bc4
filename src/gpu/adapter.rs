//! Finding adapters, and what each has to offer.

use std::sync::OnceLock;

use super::{directx, vulkan};

/// For a card whose API does not say; few cards have less.
const ASSUMED_MEMORY: u64 = 2 << 30;

/// In the order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    Discrete,
    Integrated,
    Virtual,
    Other,
    Software,
}

impl AdapterKind {
    pub fn name(self) -> &'static str {
        ["discrete", "integrated", "virtual", "other", "software"][self as usize]
    }
}

/// What an adapter says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub name: String,
    pub kind: AdapterKind,
    pub api: &'static str,
    pub driver: String,
    pub pci_bus_id: Option<String>,
    pub vendor_id: u32,
    pub device_id: u32,
    /// False for a Vulkan driver that claims no conformance, such as the one that reaches a card under WSL2.
    pub is_conformant: bool,
    /// Under DirectX 12 without DXC. The older compiler takes over a minute for the leaf.
    pub uses_fxc: bool,
}

#[derive(Clone, Debug)]
pub struct Adapter {
    pub identity: Identity,
    pub(super) handle: wgpu::Adapter,
    #[cfg(test)]
    pub(super) faults: super::faults::Faults,
}

/// Every adapter, the best first. An adapter's index is its place here.
pub fn adapters() -> &'static [Adapter] {
    static FOUND: OnceLock<Vec<Adapter>> = OnceLock::new();
    FOUND.get_or_init(|| {
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Vec::new();
        }
        let mut found = enumerate(wgpu::Backends::PRIMARY, wgpu::Dx12Compiler::default_dynamic_dxc());
        // Where `dxcompiler.dll` does not load, DirectX 12 has listed nothing.
        if cfg!(windows) && !found.iter().any(|adapter| adapter.identity.api == "dx12") {
            found.extend(enumerate(wgpu::Backends::DX12, wgpu::Dx12Compiler::Fxc));
        }
        drop_guessed_bus_ids(&mut found.iter_mut().map(|adapter| &mut adapter.identity).collect::<Vec<_>>());
        found.sort_by_key(|Adapter { identity: it, .. }| {
            (it.is_software(), !it.is_conformant, it.kind, it.api == "dx12", it.pci_bus_id.clone(), it.name.clone())
        });
        found
    })
}

fn enumerate(backends: wgpu::Backends, compiler: wgpu::Dx12Compiler) -> Vec<Adapter> {
    let uses_fxc = matches!(compiler, wgpu::Dx12Compiler::Fxc);
    let mut descriptor = wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    descriptor.backend_options.dx12.shader_compiler = compiler;
    let describe = |handle: wgpu::Adapter| Adapter {
        identity: Identity::of(&handle, uses_fxc),
        handle,
        #[cfg(test)]
        faults: Default::default(),
    };
    pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends)).into_iter().map(describe).collect()
}

/// Loading drivers takes time and memory, and on Linux a GPU cannot be used without a device node.
pub fn may_have_hardware() -> bool {
    const NODES: [&str; 6] = ["dri", "nvidia", "nvhost", "dxg", "mali", "kgsl"];
    let is_gpu =
        |entry: std::fs::DirEntry| NODES.iter().any(|node| entry.file_name().to_string_lossy().starts_with(node));
    !cfg!(target_os = "linux") || std::fs::read_dir("/dev").map_or(true, |entries| entries.flatten().any(is_gpu))
}

/// Under DirectX 12 wgpu looks the bus id up by model, so cards of one model all get that of the first.
pub(super) fn drop_guessed_bus_ids(found: &mut [&mut Identity]) {
    let model = |identity: &Identity| (identity.api == "dx12").then_some((identity.vendor_id, identity.device_id));
    let models: Vec<_> = found.iter().filter_map(|identity| model(identity)).collect();
    for identity in found {
        if models.iter().filter(|&&other| Some(other) == model(identity)).count() > 1 {
            identity.pci_bus_id = None;
        }
    }
}

impl Adapter {
    /// The size of a hardware adapter's largest heap of its own, where the API tells.
    pub fn memory(&self) -> Option<u64> {
        self.heap().map(|heap| heap.size)
    }

    /// The bytes that a job may take here, given `--memory` and what the host could spare.
    pub fn working_memory(&self, cap: Option<u64>, of_host: u64) -> u64 {
        let free = self.heap().map(|heap| heap.free);
        working_memory(free, cap, self.identity.uses_host_memory().then_some(of_host))
    }

    fn heap(&self) -> Option<vulkan::Heap> {
        // An integrated adapter has next to none of its own under DirectX 12, and takes the host's.
        let of_card = || directx::dedicated_memory(&self.handle).filter(|_| !self.identity.uses_host_memory());
        let heap =
            vulkan::largest_heap(&self.handle).or_else(|| of_card().map(|size| vulkan::Heap { size, free: size }));
        heap.filter(|_| !self.identity.is_software())
    }
}

/// By default half of what other programs have left of a card's memory.
pub(super) fn working_memory(free: Option<u64>, cap: Option<u64>, of_host: Option<u64>) -> u64 {
    match (cap, of_host) {
        // Some drivers overflow into the host's memory, slowly, where they could fail.
        (Some(cap), _) => cap.min(free.map_or(cap, |bytes| bytes - bytes / 10)),
        (None, Some(of_host)) => of_host.min(free.map_or(u64::MAX, |bytes| bytes / 2)),
        (None, None) => free.unwrap_or(ASSUMED_MEMORY) / 2,
    }
}

impl Identity {
    fn of(handle: &wgpu::Adapter, uses_fxc: bool) -> Identity {
        let info = handle.get_info();
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
            wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
            wgpu::DeviceType::VirtualGpu => AdapterKind::Virtual,
            wgpu::DeviceType::Other => AdapterKind::Other,
            wgpu::DeviceType::Cpu => AdapterKind::Software,
        };
        Identity {
            name: info.name,
            kind,
            api: info.backend.to_str(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            pci_bus_id: Some(info.device_pci_bus_id).filter(|id| !id.is_empty()),
            vendor_id: info.vendor,
            device_id: info.device,
            is_conformant: vulkan::is_conformant(handle).unwrap_or(true),
            uses_fxc,
        }
    }

    pub fn is_software(&self) -> bool {
        self.kind == AdapterKind::Software
    }

    /// Whether `auto` may use it unasked. A run cannot end while a compiler is at work, so FXC would hold it up.
    pub fn suits_auto(&self) -> bool {
        self.is_conformant && !self.is_software() && !self.uses_fxc
    }

    pub fn uses_host_memory(&self) -> bool {
        matches!(self.kind, AdapterKind::Software | AdapterKind::Integrated)
    }
}

/// The name, and the bus id that tells two cards of one model apart.
impl std::fmt::Display for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        match &self.pci_bus_id {
            Some(id) => write!(f, " ({id})"),
            None => Ok(()),
        }
    }
}
