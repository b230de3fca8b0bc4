//! Counting on the host.
//!
//! [`descent`] expands the upper plies level by level, merging as it goes, and the last level is
//! finished by [`merged`] or [`walk`] for counts, [`kinds`] for statistics, or [`unique`] for
//! distinct positions.

mod budget;
mod descent;
mod host;
mod kinds;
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

use std::time::Instant;

use super::{Audit, Backend, Counts, Description, Forest, HostConfig, Profile, Stats, Stop, StoredTrees, Tree, Watch};
use budget::Budget;
use descent::{Bottom, Descent, Place, with_totals};
use host::{Host, Meter};
pub use kinds::stats_of_moves;
pub use merged::PLIES as LAST_PLIES;
pub use parcel::Parcel;
use shared::Counting;
pub use shared::SharedLevel;
use simd::InstructionSet;
pub use whole::{LevelSurvey, WholeLevels};
use worker::WorkerPool;

/// Finding the kinds of a position's moves, over expanding it.
const COST_OF_STATISTICS: f64 = 0.1;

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

    /// The number of distinct positions at the last ply of `tree`.
    pub fn unique(&mut self, tree: &Tree, watch: &Watch) -> Result<u128, Stop> {
        unique::count(&self.host, tree, watch)
    }

    pub fn whole_levels<'a>(&'a self, watch: &'a Watch) -> WholeLevels<'a> {
        WholeLevels { host: &self.host, watch }
    }

    /// Merges `forest` down to `plies_left` from the end, and has `share_out` see to each such level:
    /// there is one for each depth, and more for many trees or when memory and disk end. Without
    /// merging, the level is the first that is large enough to share. Trees too shallow to be stored
    /// are counted here, with no call.
    ///
    /// The counts are those of the plies above the levels, and all that was counted on the CPU.
    pub fn count_shared(
        &self,
        forest: Forest,
        plies_left: u8,
        watch: &Watch,
        audit: &Audit,
        share_out: &mut dyn FnMut(&SharedLevel) -> Result<(), Stop>,
    ) -> Result<Vec<Counts>, Stop> {
        let (host, merge) = (&self.host, self.merge);
        let counting = Counting { host, merge, watch, audit };
        let bottom = if merge { shared::merged_bottom(plies_left) } else { walk::bottom(host.pool.size(), plies_left) };
        if let Forest::Stored(StoredTrees { level, depth, .. }) = forest
            && merge
            && *depth >= merged::PLIES
        {
            let indices = Vec::from_iter(0..level.kind().trees);
            let mut finish = |place: &Place| share_out(&SharedLevel::new(counting, place, &indices));
            let descend =
                || Descent { host, bottom, watch }.run_from(level.clone(), *depth, host.room(), 1.0, &mut finish);
            return with_totals(host, indices.len(), *depth, descend);
        }
        let trees = forest.trees()?;
        let mut by_depth: Vec<usize> = (0..trees.len()).collect();
        by_depth.sort_by_key(|&index| trees[index].depth);
        // For progress only: a ply costs about ten times the one before.
        let effort = |tree: &Tree| tree.roots.len() as f64 * 10f64.powi(tree.depth.into());
        let total_effort = trees.iter().map(effort).sum::<f64>().max(1.0);

        let mut results = vec![Counts::new(); trees.len()];
        let equal_depths = by_depth.chunk_by(|&one, &other| trees[one].depth == trees[other].depth);
        let at_once =
            |tree: usize| if trees[tree].depth <= merged::PLIES { SHALLOW_TREES_AT_ONCE } else { TREES_AT_ONCE };
        for indices in equal_depths.flat_map(|indices| indices.chunks(at_once(indices[0]))) {
            let batch: Vec<&Tree> = indices.iter().map(|&index| &trees[index]).collect();
            let (depth, share) = (batch[0].depth, batch.iter().copied().map(effort).sum::<f64>() / total_effort);
            let has_groups = depth == merged::PLIES && batch.iter().any(|tree| tree.roots.len() > 1);
            let counts = with_totals(host, batch.len(), depth, || {
                if depth <= merged::PLIES && !has_groups {
                    let meter = Meter { watch, share };
                    return counting.with_last_plies(depth, |last| host.finish_roots(&batch, depth, last, meter));
                }
                let mut finish = |place: &Place| share_out(&SharedLevel::new(counting, place, indices));
                Descent { host, bottom, watch }.run(&batch, merge, host.room(), share, &mut finish)
            })?;
            indices.iter().zip(counts).for_each(|(&index, counts)| results[index] = counts);
        }
        Ok(results)
    }

    fn count_alone(&self, forest: Forest, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        self.count_shared(forest, merged::PLIES, watch, audit, &mut |level| level.count_on_cpu(&level.pieces))
    }
}

impl Backend for CpuBackend {
    fn description(&self) -> Description {
        let device = format!("{} ({})", threads_in_words(self.host.pool.size()), self.instructions);
        Description { backend: "cpu".to_owned(), device, software: false }
    }

    fn count(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        self.count_alone(Forest::Listed(trees), watch, audit)
    }

    fn count_stored(&mut self, trees: &StoredTrees, watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        self.count_alone(Forest::Stored(trees), watch, audit)
    }

    fn stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        let (host, kinds) = (&self.host, kinds::Kinds::new(audit));
        let mut finish = |place: &Place| {
            watch.set_stage("sorting the last moves by kind");
            host.finish(&place.pieces, place.remaining, &kinds, Meter { watch, share: place.share })
        };
        let descent = Descent { host, bottom: Bottom::PliesLeft { plies: 1, cost: COST_OF_STATISTICS }, watch };
        with_totals(host, 1, tree.depth, || descent.run(&[tree], self.merge, host.room(), 1.0, &mut finish))?;
        Ok(kinds.into_total())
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
