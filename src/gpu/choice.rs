//! Choosing among adapters.

use plyforge_core::backend::Stop;

use super::adapter::{Adapter, Identity, adapters};

/// The adapters that `--adapter` chooses, at least one.
pub fn choose(wanted: Option<&str>) -> Result<Vec<Adapter>, Stop> {
    Ok(choose_indices(wanted)?.into_iter().map(|index| adapters()[index].clone()).collect())
}

pub fn choose_indices(wanted: Option<&str>) -> Result<Vec<usize>, Stop> {
    let identities: Vec<&Identity> = adapters().iter().map(|adapter| &adapter.identity).collect();
    choose_among(&identities, wanted)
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
    use crate::gpu::adapter::{AdapterKind, drop_guessed_bus_ids};

    fn identity(name: &str, kind: AdapterKind, api: &'static str, bus: Option<&str>) -> Identity {
        let (driver, pci_bus_id) = (String::new(), bus.map(str::to_owned));
        Identity {
            name: name.to_owned(),
            kind,
            api,
            driver,
            pci_bus_id,
            vendor_id: 1,
            device_id: name.len() as u32,
            is_conformant: true,
            uses_fxc: false,
        }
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

    #[test]
    fn auto_never_waits_for_fxc() {
        let card = identity("Arc A770", AdapterKind::Discrete, "dx12", None);
        assert!(card.suits_auto() && !Identity { uses_fxc: true, ..card }.suits_auto());
    }

    #[test]
    fn identical_cards_under_directx_stay_two() {
        let card = |name| identity(name, AdapterKind::Discrete, "dx12", Some("0000:01:00.0"));
        let mut found = [card("Arc A770"), card("Arc A770"), card("GeForce RTX 4090")];
        found[2].pci_bus_id = Some("0000:05:00.0".to_owned());
        drop_guessed_bus_ids(&mut found.each_mut());
        assert_eq!(choose_among(&found.each_ref(), Some("all")).unwrap(), [0, 1, 2]);
        assert_eq!(choose_among(&found.each_ref(), Some("05:00.0")).unwrap(), [2]);
        assert!(choose_among(&found.each_ref(), Some("01:00.0")).is_err());
    }
}
