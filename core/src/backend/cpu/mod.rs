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
mod parcel;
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
use descent::{Descent, Place, with_totals};
use host::{Host, Meter};
pub use merged::PLIES as LAST_PLIES;
pub use parcel::Litter;
pub use shared::SharedLevel;
use shared::{Counting, last_plies};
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
        let host = Host {
            pool: WorkerPool::new(config.thread_pool()?, &set.kernels),
            budget: Budget::new(config.memory, config.threads),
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

    /// Merges the trees down to `plies_left` from the end, and has `share_out` see to each such level:
    /// there are several for many trees, or when memory and disk end. Without merging, the level is the first that
    /// is large enough to share. Trees too shallow to be stored are counted here, with no call.
    ///
    /// The counts are those of the plies above the levels, and all that was counted on the CPU.
    pub fn count_shared(
        &self,
        Query { roots, depth, metric }: Query,
        plies_left: u8,
        watch: &Watch,
        audit: &Audit,
        share_out: &mut dyn FnMut(&SharedLevel) -> Result<(), Stop>,
    ) -> Result<Vec<Counts>, Stop> {
        let (host, merge) = (&self.host, self.merge);
        let counting = Counting { host, merge, metric, watch, audit };
        let descent = Descent { host, bottom: counting.bottom(plies_left), watch };
        let unpacked;
        let trees: Vec<&[Root]> = match roots {
            Roots::Stored(level) if merge && depth >= last_plies(metric) => {
                let mut finish = |place: &Place| share_out(&SharedLevel::new(counting, place, 0));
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
        let is_shallow = depth <= last_plies(metric);
        let mut results = Vec::with_capacity(trees.len());
        for batch in trees.chunks(if is_shallow { SHALLOW_TREES_AT_ONCE } else { TREES_AT_ONCE }) {
            let (first_tree, fraction) = (results.len(), size(batch) / size(&trees).max(1.0));
            let has_groups = depth == last_plies(metric) && batch.iter().any(|roots| roots.len() > 1);
            results.extend(with_totals(host, batch.len(), depth, metric, || {
                if is_shallow && !has_groups {
                    let meter = Meter { watch, fraction };
                    return counting.with_last_plies(depth, |last| host.finish_roots(batch, depth, last, meter));
                }
                let mut finish = |place: &Place| share_out(&SharedLevel::new(counting, place, first_tree));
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
        self.count_shared(query, last_plies(query.metric), watch, audit, &mut |level| {
            level.count_on_cpu(&level.parcels)
        })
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
