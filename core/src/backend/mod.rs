//! Counting move trees: one batch-shaped trait, and its implementations on the host.

mod audit;
pub mod cpu;
pub mod distinct;
mod host;
pub mod narrow;
pub mod plain;
mod query;
mod sampler;
mod stats;
mod stop;
mod tree;
mod watch;

pub use audit::Audit;
pub use distinct::Identity;
pub use host::HostConfig;
pub use query::{Counts, Metric, Query, Roots, for_each_root};
pub use sampler::{Coverage, Sample, Sampler};
pub use stats::{Statistic, Stats};
pub use stop::{Disagreement, Stop};
pub use tree::{Root, Tree, add_weighted};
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

    /// The counts of each tree.
    ///
    /// It reports progress to `watch` in fractions that add up to 1, returns soon after `watch` is
    /// interrupted, and hands `audit` a spread of the results that went into the totals.
    fn answer(&mut self, query: Query, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop>;

    /// The same for trees of any depths, with one query for each depth.
    fn count_trees(
        &mut self,
        trees: &[Tree],
        metric: Metric,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<Counts>, Stop> {
        let mut by_depth = Vec::from_iter(0..trees.len());
        by_depth.sort_by_key(|&index| trees[index].depth);
        // For progress only: a ply costs about ten times the one before.
        let effort = |&index: &usize| trees[index].roots.len() as f64 * 10f64.powi(trees[index].depth.into());
        let total_effort = by_depth.iter().map(effort).sum::<f64>().max(1.0);
        let mut results = vec![Counts::new(); trees.len()];
        for peers in by_depth.chunk_by(|&one, &other| trees[one].depth == trees[other].depth) {
            let roots = Vec::from_iter(peers.iter().map(|&index| &trees[index].roots[..]));
            let query = Query { roots: Roots::Listed(&roots), depth: trees[peers[0]].depth, metric };
            let watch = watch.part(peers.iter().map(effort).sum::<f64>() / total_effort);
            for (&index, counts) in peers.iter().zip(self.answer(query, &watch, audit)?) {
                results[index] = counts;
            }
        }
        Ok(results)
    }

    /// The nodes at every ply of each tree.
    fn count(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        self.count_trees(trees, Metric::Nodes, watch, audit)
    }

    /// The kinds of move at the last ply of `tree`.
    fn stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        Ok(Stats::at(&self.count_trees(std::slice::from_ref(tree), Metric::Kinds, watch, audit)?[0], tree.depth))
    }

    /// Whether the CPU backend's code had, or may have, a part in its counts.
    fn uses_cpu_backend(&self) -> bool {
        false
    }

    /// Each processor that has counted, with its share of the last ply's nodes so far.
    fn shares(&self) -> Vec<(Description, f64)> {
        vec![(self.description(), 1.0)]
    }

    fn profile(&self) -> Profile {
        Profile::default()
    }
}
