//! Finding adapters, and choosing among them.

use std::sync::OnceLock;

use crate::backend::Stop;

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
}

#[derive(Clone, Debug)]
pub struct Adapter {
    pub identity: Identity,
    pub(super) handle: wgpu::Adapter,
}

/// Every adapter, the best first. An adapter's index is its place here.
pub fn adapters() -> &'static [Adapter] {
    static FOUND: OnceLock<Vec<Adapter>> = OnceLock::new();
    FOUND.get_or_init(|| {
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Vec::new();
        }
        let backends = wgpu::Backends::PRIMARY;
        let descriptor = wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let handles = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
        let describe = |handle: wgpu::Adapter| Adapter { identity: Identity::of(handle.get_info()), handle };
        let mut found: Vec<Adapter> = handles.into_iter().map(describe).collect();
        // DX12 may fall back on a very slow shader compiler.
        found.sort_by_key(|Adapter { identity, .. }| {
            (identity.kind, identity.api == "dx12", identity.pci_bus_id.clone(), identity.name.clone())
        });
        found
    })
}

/// Whether a hardware GPU is present.
pub fn has_hardware_adapter() -> bool {
    may_have_hardware() && adapters().iter().any(|adapter| !adapter.identity.is_software())
}

/// Loading drivers takes time and memory, and on Linux a GPU cannot be used without a device node.
fn may_have_hardware() -> bool {
    const NODES: [&str; 6] = ["dri", "nvidia", "nvhost", "dxg", "mali", "kgsl"];
    let is_gpu =
        |entry: std::fs::DirEntry| NODES.iter().any(|node| entry.file_name().to_string_lossy().starts_with(node));
    !cfg!(target_os = "linux") || std::fs::read_dir("/dev").map_or(true, |entries| entries.flatten().any(is_gpu))
}

/// The adapters that `--adapter` chooses, at least one.
pub fn choose(wanted: Option<&str>) -> Result<Vec<&'static Adapter>, Stop> {
    let identities: Vec<&Identity> = adapters().iter().map(|adapter| &adapter.identity).collect();
    Ok(choose_among(&identities, wanted)?.into_iter().map(|index| &adapters()[index]).collect())
}

fn choose_among(found: &[&Identity], wanted: Option<&str>) -> Result<Vec<usize>, Stop> {
    if found.is_empty() {
        return Err(Stop::Device(
            "no GPU adapter was found; `plyforge devices` says what to install, and --backend cpu needs none"
                .to_owned(),
        ));
    }
    let Some(wanted) = wanted.map(|text| text.trim().to_lowercase()) else { return Ok(vec![0]) };
    if wanted == "all" {
        return Ok(distinct_cards(found));
    }
    let by_index = wanted.parse().ok().filter(|&index: &usize| index < found.len());
    let by_bus = || found.iter().position(|identity| identity.is_on_bus(&wanted));
    // A small number is an index that is out of range, and a larger one a model, as in `4090`.
    let is_name = wanted.parse::<u32>().map_or(!wanted.is_empty(), |number| number >= 100);
    let by_name = || found.iter().position(|identity| is_name && identity.name.to_lowercase().contains(&wanted));
    let index = by_index.or_else(by_bus).or_else(by_name);
    index.map(|index| vec![index]).ok_or_else(|| {
        let names: Vec<String> = (0..).zip(found).map(|(index, found)| format!("{index}: {}", found.name)).collect();
        Stop::Device(format!("no adapter matches --adapter '{wanted}'; there are {}", names.join(", ")))
    })
}

/// Each hardware GPU once, or each software adapter if there is no hardware.
fn distinct_cards(found: &[&Identity]) -> Vec<usize> {
    let has_hardware = found.iter().any(|identity| !identity.is_software());
    let mut chosen: Vec<usize> = Vec::new();
    for (index, identity) in found.iter().enumerate() {
        let is_taken = chosen.iter().any(|&other| found[other].is_same_card(identity));
        if identity.is_software() != has_hardware && !is_taken {
            chosen.push(index);
        }
    }
    chosen
}

impl Identity {
    fn of(info: wgpu::AdapterInfo) -> Identity {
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
        }
    }

    pub fn is_software(&self) -> bool {
        self.kind == AdapterKind::Software
    }

    pub fn uses_host_memory(&self) -> bool {
        matches!(self.kind, AdapterKind::Software | AdapterKind::Integrated)
    }

    fn is_on_bus(&self, wanted: &str) -> bool {
        self.pci_bus_id.as_deref().and_then(bus_address).is_some_and(|own| Some(own) == bus_address(wanted))
    }

    /// Without bus ids, one model under two APIs is taken for one card, and under one API for two.
    fn is_same_card(&self, other: &Identity) -> bool {
        match (&self.pci_bus_id, &other.pci_bus_id) {
            (Some(_), Some(theirs)) => self.is_on_bus(theirs),
            _ => self.api != other.api && (self.vendor_id, self.device_id) == (other.vendor_id, other.device_id),
        }
    }
}

/// The name, and the bus id that tells two cards of one model apart.
impl std::fmt::Display for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        self.pci_bus_id.iter().try_for_each(|id| write!(f, " ({id})"))
    }
}

/// Domain, bus, device and function, as `lspci` (`01:00.0`) or `nvidia-smi` (`00000000:01:00.0`) write them.
fn bus_address(text: &str) -> Option<[u32; 4]> {
    let fields: Option<Vec<u32>> = text.split([':', '.']).map(|field| u32::from_str_radix(field, 16).ok()).collect();
    match fields?[..] {
        [bus, device, function] => Some([0, bus, device, function]),
        [domain, bus, device, function] => Some([domain, bus, device, function]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identity(name: &str, kind: AdapterKind, api: &'static str, bus: Option<&str>) -> Identity {
        let (driver, pci_bus_id) = (String::new(), bus.map(str::to_owned));
        Identity { name: name.to_owned(), kind, api, driver, pci_bus_id, vendor_id: 1, device_id: name.len() as u32 }
    }

    #[test]
    fn adapters_are_chosen_by_index_name_or_bus() {
        let found = [
            &identity("GeForce RTX 4090", AdapterKind::Discrete, "vulkan", Some("0000:01:00.0")),
            &identity("GeForce RTX 4090", AdapterKind::Discrete, "vulkan", Some("0000:c1:00.0")),
            &identity("GeForce RTX 4090", AdapterKind::Discrete, "dx12", Some("0000:01:00.0")),
            &identity("GeForce RTX 4090", AdapterKind::Discrete, "dx12", None),
            &identity("Radeon 780M", AdapterKind::Integrated, "dx12", None),
            &identity("llvmpipe (LLVM 15.0.6)", AdapterKind::Software, "vulkan", None),
        ];
        let choose = |wanted| choose_among(&found, Some(wanted)).ok();
        assert_eq!(choose_among(&found, None).unwrap(), [0]);
        assert_eq!(choose("all"), Some(vec![0, 1, 4]));
        for (wanted, index) in [("2", 2), ("radeon", 4), ("4090", 0), ("C1:00.0", 1), ("00000000:C1:00.0", 1)] {
            assert_eq!(choose(wanted), Some(vec![index]), "{wanted}");
        }
        for wanted in ["6", "15", "", "arc", "02:00.0"] {
            assert_eq!(choose(wanted), None, "{wanted}");
        }
        assert_eq!(choose_among(&[found[5], found[5]], Some("all")).unwrap(), [0, 1]);
        assert!(choose_among(&[], None).is_err());
    }
}
