//! What to install on this system for the shaders to run.

use std::fmt;
use std::fs::read_to_string;
use std::path::Path;

const NVIDIA: &str = "0x10de";
const AMD: &str = "0x1002";
const INTEL: &str = "0x8086";
/// The PCI class of display controllers.
const DISPLAY: &str = "0x03";

/// By family of distributions: the command that installs Vulkan with Mesa's drivers.
const INSTALL_MESA: [(&str, &str); 5] = [
    ("debian", "sudo apt install libvulkan1 mesa-vulkan-drivers"),
    ("fedora", "sudo dnf install vulkan-loader mesa-vulkan-drivers"),
    ("arch", "sudo pacman -S vulkan-icd-loader vulkan-radeon vulkan-intel vulkan-swrast"),
    ("suse", "sudo zypper install libvulkan1 libvulkan_radeon libvulkan_intel libvulkan_lvp"),
    ("alpine", "sudo apk add vulkan-loader mesa-vulkan-ati mesa-vulkan-intel mesa-vulkan-swrast"),
];

#[derive(Default)]
pub struct System {
    os: &'static str,
    /// The text of `/etc/os-release`.
    release: String,
    /// The PCI vendors of the graphics cards.
    vendors: Vec<String>,
    is_container: bool,
    /// A variable that is set, and that tells Vulkan to load only some drivers.
    driver_filter: Option<&'static str>,
}

impl System {
    pub fn probe() -> System {
        let cards = std::fs::read_dir("/sys/bus/pci/devices").into_iter().flatten().flatten().filter_map(|device| {
            let read = |name| read_to_string(device.path().join(name)).ok();
            read("class").filter(|class| class.starts_with(DISPLAY)).and(read("vendor"))
        });
        let filters = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"];
        System {
            os: std::env::consts::OS,
            release: read_to_string("/etc/os-release").unwrap_or_default(),
            vendors: cards.map(|vendor| vendor.trim().to_owned()).collect(),
            is_container: ["/.dockerenv", "/run/.containerenv"].iter().any(|mark| Path::new(mark).exists()),
            driver_filter: filters.into_iter().find(|name| std::env::var_os(name).is_some()),
        }
    }

    /// For a system on which no hardware adapter was found.
    pub fn advice(&self, has_software: bool) -> Vec<String> {
        if !cfg!(feature = "gpu") {
            return vec!["This build has no GPU backend; install plyforge with its default features.".to_owned()];
        }
        let mut advice: Vec<String> =
            self.driver_filter.iter().map(|name| format!("{name} is set, and may be hiding drivers.")).collect();
        match self.os {
            "windows" => advice.push("Install the graphics driver from the maker of your GPU.".to_owned()),
            "macos" => advice.push("Metal comes with macOS, but a virtual machine may not offer it.".to_owned()),
            _ => advice.extend(self.vulkan_advice(has_software)),
        }
        advice.push("Every command also runs without a GPU, on the CPU.".to_owned());
        advice
    }

    fn vulkan_advice(&self, has_software: bool) -> Vec<String> {
        let has_card = |makers: &[&str]| self.vendors.iter().any(|vendor| makers.contains(&vendor.as_str()));
        let is_family = |family: &str| ["ID", "ID_LIKE"].iter().any(|key| self.field(key).contains(family));
        let install = INSTALL_MESA.iter().find(|(family, _)| is_family(family));
        let install = install.map_or("install the Vulkan loader and Mesa's Vulkan drivers", |(_, command)| command);

        let mut advice = Vec::new();
        if has_card(&[NVIDIA]) {
            advice.push(
                "An NVIDIA card is present. Install the Vulkan loader and NVIDIA's whole driver: its compute-only \
                 and headless packages leave Vulkan out."
                    .to_owned(),
            );
        }
        if has_card(&[AMD, INTEL]) {
            advice.push(format!("An AMD or Intel GPU is present. For its driver: {install}"));
            advice
                .push("You must also be allowed to open /dev/dri/renderD*, usually by the group `render`.".to_owned());
        }
        if self.is_container && has_card(&[NVIDIA, AMD, INTEL]) {
            advice.push(
                "A container needs `--gpus all -e NVIDIA_DRIVER_CAPABILITIES=all` for NVIDIA, and \
                 `--device /dev/dri` for the others."
                    .to_owned(),
            );
        }
        if advice.is_empty() && !has_software {
            advice.push(format!("No graphics card was seen. To run the shaders in software: {install}"));
        }
        advice
    }

    fn field(&self, key: &str) -> &str {
        let value = self.release.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        value.unwrap_or_default().trim_matches('"')
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Some(self.field("PRETTY_NAME")).filter(|name| !name.is_empty()).unwrap_or(self.os);
        write!(f, "{name}, {}", std::env::consts::ARCH)
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use super::*;

    fn advice(release: &str, vendors: &[&str], has_software: bool) -> String {
        let vendors = vendors.iter().map(ToString::to_string).collect();
        System { os: "linux", release: release.to_owned(), vendors, ..System::default() }
            .advice(has_software)
            .join("\n")
    }

    #[test]
    fn advice_suits_the_distribution_and_the_card() {
        assert!(advice("ID=ubuntu\nID_LIKE=debian", &[], false).contains("software: sudo apt install"));
        assert!(advice("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"", &[AMD], true).contains("driver: sudo dnf"));
        assert!(advice("", &[INTEL], false).contains("install the Vulkan loader"));
        let nvidia = advice("ID=debian", &[NVIDIA], true);
        assert!(nvidia.contains("NVIDIA's whole driver") && !nvidia.contains("apt"));
        assert!(!advice("ID=debian", &[], true).contains("install"));
    }
}
