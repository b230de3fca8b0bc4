//! Counting move trees: one batch-shaped trait, and its implementations on the host.

mod audit;
pub mod cpu;
mod forest;
mod host;
pub mod narrow;
pub mod plain;
mod sampler;
mod stats;
mod stop;
mod tree;
mod watch;

pub use audit::Audit;
pub use forest::{Forest, StoredTrees};
pub use host::HostConfig;
pub use sampler::{Coverage, Sample, Sampler};
pub use stats::Stats;
pub use stop::{Disagreement, Stop};
pub use tree::{Counts, Root, Tree, add_weighted};
pub use watch::Watch;

/// What ran, for reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Description {
    /// `cpu`, `gpu` or `reference`.
    pub backend: String,
    /// The adapter's name, or the host's threads and vector instructions.
    pub device: String,
    /// Whether the shaders ran on a software adapter, whose speed says nothing about a GPU's.
    pub software: bool,
}

impl std::fmt::Display for Description {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let note = if self.software { ", a software adapter" } else { "" };
        write!(f, "{} on {}{note}", self.backend, self.device)
    }
}

/// Where a backend's time has gone since it was opened.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Profile {
    /// Finding and opening the device.
    pub startup_seconds: f64,
    /// Compiling and calibrating shaders.
    pub compile_seconds: f64,
    /// The host's own work while counting, without waiting and without the cross-check.
    pub host_seconds: f64,
    /// The time that the device was busy, from timestamp queries.
    pub device_seconds: Option<f64>,
    /// Seconds by stage.
    pub stages: std::collections::BTreeMap<String, f64>,
}

/// A way of counting. Jobs reach one through a `Counter`, which cross-checks it.
pub trait Backend: Send {
    fn description(&self) -> Description;

    /// The nodes at every ply of each tree.
    ///
    /// It reports progress to `watch` in shares that add up to 1, returns soon after `watch` is
    /// interrupted, and hands `audit` a spread of the results that went into the totals.
    fn count(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop>;

    /// The same for trees that are stored.
    fn count_stored(&mut self, trees: &StoredTrees, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        self.count(&trees.unpacked()?, watch, audit)
    }

    /// The kinds of move at the last ply of `tree`.
    fn stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop>;

    /// Each processor that has counted, with its share of the last ply's nodes so far.
    fn shares(&self) -> Vec<(Description, f64)> {
        vec![(self.description(), 1.0)]
    }

    fn profile(&self) -> Profile {
        Profile::default()
    }
}
