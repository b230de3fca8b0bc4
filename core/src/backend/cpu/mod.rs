//! Counting on the host.
//!
//! [`descent`] expands the upper plies level by level, merging as it goes, and the last level is
//! finished by [`merged`] or [`walk`] for counts, [`kinds`] for statistics, or [`unique`] for
//! distinct positions.

mod budget;
mod descent;
mod host;
mod kinds;
mod leaf;
#[cfg(test)]
mod level_tests;
mod merged;
mod shared;
pub mod simd;
#[cfg(test)]
mod tests;
mod totals;
mod unique;
mod walk;
mod whole;
mod worker;

use std::ops::RangeInclusive;
use std::time::Instant;

use super::{Audit, Backend, Counts, Description, HostConfig, Identity, Profile, Query, Root, Roots, Stop, Watch};
use crate::chess::Position;
use budget::Budget;
pub use descent::Outlook;
use descent::{Bottom, Descent, Place, with_totals};
use host::{Host, Meter};
pub use merged::PLIES as LAST_PLIES;
use shared::{Alone, Counting};
pub use shared::{SharedLevel, Sharer};
use simd::InstructionSet;
pub use whole::{LevelSurvey, WholeLevels};
use worker::WorkerPool;

/// Each worker keeps totals for all the trees of one descent.
const TREES_AT_ONCE: usize = 2048;
/// The same for trees whose roots are the only level that is stored.
pub const SHALLOW_TREES_AT_ONCE: usize = 1 << 16;

pub struct CpuBackend {
    host: Host,
    instructions: &'static str,
    merge: bool,
    startup_seconds: f64,
}

pub fn threads_in_words(threads: usize) -> String {
    format!("{threads} thread{}", if threads == 1 { "" } else { "s" })
}

impl CpuBackend {
    pub fn open(config: &HostConfig) -> Result<CpuBackend, Stop> {
        CpuBackend::with_instructions(config, &InstructionSet::chosen()?)
    }

    pub fn with_instructions(config: &HostConfig, set: &InstructionSet) -> Result<CpuBackend, Stop> {
        let started = Instant::now();
        let budget = Budget::new(config.memory, config.threads);
        if budget.threads < config.threads {
            log::info!(
                "{} MiB hold the tables of {} of the {}",
                config.memory >> 20,
                budget.threads,
                threads_in_words(config.threads)
            );
        }
        let host = Host {
            pool: WorkerPool::new(
                HostConfig { threads: budget.threads, ..config.clone() }.thread_pool()?,
                &set.kernels,
            ),
            budget,
            disk: config.disk.clone(),
            stages: Default::default(),
        };
        Ok(CpuBackend {
            host,
            instructions: set.name,
            merge: config.merge,
            startup_seconds: started.elapsed().as_secs_f64(),
        })
    }

    pub fn threads(&self) -> usize {
        self.host.pool.size()
    }

    /// The number of distinct positions at each of `plies` below `root`.
    pub fn distinct(
        &mut self,
        root: &Position,
        plies: RangeInclusive<u8>,
        identity: Identity,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<u128>, Stop> {
        unique::Census { host: &self.host, identity, watch, audit }.count(root, plies)
    }

    pub fn whole_levels<'a>(&'a self, watch: &'a Watch) -> WholeLevels<'a> {
        WholeLevels { host: &self.host, watch }
    }

    /// Merges the trees down to the level that `sharer` wants, and has it see to that. There are several such levels
    /// for many trees, or when memory and disk end.
    pub fn count_shared(
        &self,
        Query { roots, depth, metric }: Query,
        sharer: &dyn Sharer,
        watch: &Watch,
        audit: &Audit,
    ) -> Result<Vec<Counts>, Stop> {
        let (host, merge) = (&self.host, self.merge);
        let counting = Counting { host, merge, metric, watch, audit };
        let plan = |outlook| counting.bottom(sharer.plies_left(outlook));
        let descent = Descent { host, bottom: Bottom::Planned(&plan), watch };
        let mut finish = |place: &Place| sharer.count(&SharedLevel::new(counting, place));
        let is_shallow = depth <= LAST_PLIES;
        let unpacked;
        let trees: Vec<&[Root]> = match roots {
            Roots::Stored(level) if depth > 0 && (merge || is_shallow) => {
                let descend = || descent.run_from(level.clone(), depth, host.room(), 1.0, &mut finish);
                return with_totals(host, roots.trees(), depth, metric, descend);
            }
            Roots::Stored(_) => {
                unpacked = roots.unpacked()?;
                unpacked.iter().map(Vec::as_slice).collect()
            }
            Roots::Listed(trees) => trees.to_vec(),
        };
        let size = |trees: &[&[Root]]| trees.iter().map(|roots| roots.len()).sum::<usize>() as f64;
        let at_once = if is_shallow { SHALLOW_TREES_AT_ONCE } else { TREES_AT_ONCE };
        let mut results = Vec::with_capacity(trees.len());
        for batch in trees.chunks(at_once.min(host.budget.trees(metric.columns(depth)))) {
            let fraction = size(batch) / size(&trees).max(1.0);
            let has_groups = depth == LAST_PLIES && batch.iter().any(|roots| roots.len() > 1);
            results.extend(with_totals(host, batch.len(), depth, metric, || {
                if depth == 0 || is_shallow && !has_groups && sharer.host_counts() {
                    let meter = Meter { watch, fraction };
                    return counting.with_last_plies(depth, 0, |last| host.finish_roots(batch, depth, last, meter));
                }
                descent.run(batch, depth, merge, host.room(), fraction, &mut finish)
            })?);
        }
        Ok(results)
    }
}

impl Backend for CpuBackend {
    fn description(&self) -> Description {
        let device = format!("{} ({})", threads_in_words(self.host.pool.size()), self.instructions);
        Description { backend: "cpu".to_owned(), device, software: false }
    }

    fn answer(&mut self, query: Query, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        self.count_shared(query, &Alone, watch, audit)
    }

    fn uses_cpu_backend(&self) -> bool {
        true
    }

    fn profile(&self) -> Profile {
        let stages = worker::lock(&self.host.stages).clone();
        Profile {
            startup_seconds: self.startup_seconds,
            host_seconds: stages.values().sum(),
            stages,
            ..Profile::default()
        }
    }
}
