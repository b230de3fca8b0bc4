//! The result of one unit, and who vouches for it.

use plyforge_core::backend::{Description, Stats};
use serde::{Deserialize, Serialize};

use super::sealed::{self, Unreadable};
use crate::jobs::Count;

const FORMAT: &str = "plyforge-result";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnitResult {
    /// The plan's hash.
    pub plan: String,
    pub unit: usize,
    /// Nodes at the plan's depth, by branch.
    pub nodes: Vec<Count>,
    /// For a plan with statistics: by branch, the other columns of [`Stats`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stats: Option<Vec<[Count; Stats::COLUMNS - 1]>>,
    #[serde(flatten)]
    pub by: Witness,
    /// The version of the program.
    pub plyforge: String,
    pub milliseconds: u64,
}

impl UnitResult {
    pub fn parse(bytes: &[u8]) -> Result<UnitResult, Unreadable> {
        sealed::open(FORMAT, bytes).map(|(result, _)| result)
    }

    /// What was counted, by branch.
    pub fn branches(&self) -> impl Iterator<Item = Stats> {
        self.nodes.iter().enumerate().map(|(branch, nodes)| {
            let mut columns = [nodes.0; Stats::COLUMNS];
            let others = self.stats.as_ref().and_then(|stats| stats.get(branch));
            columns[1..].copy_from_slice(&others.copied().unwrap_or_default().map(|count| count.0));
            Stats::from_columns(columns)
        })
    }

    pub fn agrees_with(&self, other: &UnitResult) -> bool {
        self.nodes == other.nodes && self.stats == other.stats
    }

    /// The file's name and text. Different results never share a name, so folders can be poured together.
    pub fn seal(&self) -> (String, String) {
        let (text, checksum) = sealed::seal(FORMAT, self.stats.is_some(), self);
        (format!("{:06}-{}.json", self.unit, &checksum[..12]), text)
    }
}

/// What counted, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Witness {
    #[serde(flatten)]
    pub on: Description,
    pub host: String,
}

impl Witness {
    pub fn here(on: Description) -> Witness {
        Witness { on, host: sysinfo::System::host_name().unwrap_or_default() }
    }

    /// Whether a count by this one confirms one by `other`. A host has one CPU, whatever the number
    /// of threads, and a run that used several backends or adapters stands for each of them.
    pub fn is_independent_of(&self, other: &Witness) -> bool {
        let overlap = |a: &str, b: &str| a.contains(b) || b.contains(a);
        let (this, that) = (&self.on, &other.on);
        let are_two_adapters = this.backend == "gpu" && that.backend == "gpu" && !overlap(&this.device, &that.device);
        self.host != other.host || !overlap(&this.backend, &that.backend) || are_two_adapters
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn witness(backend: &str, device: &str, host: &str) -> Witness {
        Witness {
            on: Description { backend: backend.into(), device: device.into(), software: false },
            host: host.into(),
        }
    }

    #[test]
    fn only_another_backend_adapter_or_host_confirms() {
        let (cpu, card) = (witness("cpu", "2 threads", "a"), witness("gpu", "Card X", "a"));
        assert!(cpu.is_independent_of(&card));
        assert!(cpu.is_independent_of(&witness("cpu", "2 threads", "b")));
        assert!(!cpu.is_independent_of(&witness("cpu", "1 thread", "a")));
        assert!(card.is_independent_of(&witness("gpu", "Card Y", "a")));
        assert!(!card.is_independent_of(&witness("gpu", "Card X + Card Y", "a")));
    }
}
