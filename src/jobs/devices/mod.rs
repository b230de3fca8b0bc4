//! `devices`: which adapters there are, whether they count right, and what to install.

mod advice;
#[cfg(feature = "gpu")]
mod measure;
mod measurements;
#[cfg(feature = "gpu")]
mod self_test;

#[cfg(feature = "gpu")]
pub use measure::all as measure;
pub use measurements::{ChosenMethod, Measurements};
use plyforge_core::backend::{Stop, Watch};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct DeviceResult {
    /// For `--adapter`. The first is the default.
    pub index: usize,
    pub name: String,
    /// `discrete`, `integrated`, `virtual`, `other` or `software`.
    pub kind: &'static str,
    pub api: &'static str,
    pub driver: String,
    pub pci_bus_id: Option<String>,
    pub vendor_id: u32,
    pub device_id: u32,
    /// False for a Vulkan driver that claims no conformance, which `auto` does not use.
    pub conformant: bool,
    /// Whether shaders go through DirectX's older compiler, for which `auto` does not wait.
    pub fxc: bool,
    /// In bytes, where the API tells.
    pub memory: Option<u64>,
    /// `pass` or `fail`, after a self-test.
    pub self_test: Option<&'static str>,
    pub checks: Vec<Check>,
}

/// One part of the self-test.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub seconds: f64,
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct DevicesSummary {
    pub adapters: usize,
    pub hardware: usize,
    /// Adapters that failed the self-test; none without one.
    pub failed: Option<usize>,
    pub version: &'static str,
    pub system: String,
    /// What to install, when there is no hardware adapter.
    pub advice: Vec<String>,
}

impl DevicesSummary {
    pub fn of(devices: &[DeviceResult]) -> DevicesSummary {
        let hardware = devices.iter().filter(|device| device.kind != "software").count();
        let system = advice::System::probe();
        DevicesSummary {
            adapters: devices.len(),
            hardware,
            failed: None,
            version: env!("CARGO_PKG_VERSION"),
            system: system.to_string(),
            advice: if hardware == 0 { system.advice(!devices.is_empty()) } else { Vec::new() },
        }
    }
}

/// Every adapter, the best first.
#[cfg(feature = "gpu")]
pub fn list() -> Vec<DeviceResult> {
    let describe = |(index, adapter): (usize, &crate::gpu::Adapter)| {
        let identity = adapter.identity.clone();
        DeviceResult {
            index,
            name: identity.name,
            kind: identity.kind.name(),
            api: identity.api,
            driver: identity.driver,
            pci_bus_id: identity.pci_bus_id,
            vendor_id: identity.vendor_id,
            device_id: identity.device_id,
            conformant: identity.is_conformant,
            fxc: identity.uses_fxc,
            memory: adapter.memory(),
            self_test: None,
            checks: Vec::new(),
        }
    };
    crate::gpu::adapters().iter().enumerate().map(describe).collect()
}

#[cfg(not(feature = "gpu"))]
pub fn list() -> Vec<DeviceResult> {
    Vec::new()
}

/// Checks `device` against the reference generator. Only an interrupt is an error.
pub fn self_test(device: &mut DeviceResult, watch: &Watch) -> Result<(), Stop> {
    #[cfg(feature = "gpu")]
    device.checks.extend(self_test::run(device.index, watch));
    watch.check()?;
    device.self_test = Some(if device.checks.iter().all(|check| check.failure.is_none()) { "pass" } else { "fail" });
    Ok(())
}

#[cfg(not(feature = "gpu"))]
pub fn measure(_: Option<super::bench::Size>, _: impl Fn(usize) -> bool, _: &Watch) -> Result<Vec<Measurements>, Stop> {
    Ok(Vec::new())
}
