//! Counting on the host.
//!
//! [`descent`] expands the upper plies level by level, merging as it goes, and hands pieces of the
//! last level to a goal: [`merged`] or [`walk`] for counts, [`kinds`] for statistics, [`unique`]
//! for distinct positions.

mod budget;
mod descent;
mod expander;
mod kinds;
mod merged;
pub mod simd;
#[cfg(test)]
mod tests;
mod totals;
mod unique;
mod walk;
mod worker;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use super::{Audit, Backend, Counts, Description, HostConfig, Profile, Stats, Stop, Tree, Watch};
use budget::Budget;
use descent::{Descent, LastPlies};
pub use kinds::stats_of_moves;
use simd::InstructionSet;
use worker::WorkerPool;

/// Each worker keeps totals for all the trees of one descent.
const TREES_AT_ONCE: usize = 2048;

/// Names an instruction set to use in place of the fastest.
const SIMD_VARIABLE: &str = "PLYFORGE_SIMD";

pub struct CpuBackend {
    workers: WorkerPool,
    instructions: &'static str,
    budget: Budget,
    merge: bool,
    stages: Mutex<BTreeMap<String, f64>>,
    startup_seconds: f64,
}

pub fn threads_in_words(threads: usize) -> String {
    format!("{threads} thread{}", if threads == 1 { "" } else { "s" })
}

impl CpuBackend {
    pub fn open(config: &HostConfig) -> Result<CpuBackend, Stop> {
        let sets = InstructionSet::available();
        let wanted = std::env::var(SIMD_VARIABLE).unwrap_or_default();
        let Some(set) = sets.iter().find(|set| wanted.is_empty() || set.name.eq_ignore_ascii_case(&wanted)) else {
            let names: Vec<&str> = sets.iter().map(|set| set.name).collect();
            return Err(Stop::Usage(format!("{SIMD_VARIABLE} must be one of {}", names.join(", "))));
        };
        CpuBackend::with_instructions(config, set)
    }

    pub fn with_instructions(config: &HostConfig, set: &InstructionSet) -> Result<CpuBackend, Stop> {
        let started = Instant::now();
        Ok(CpuBackend {
            workers: WorkerPool::new(config.thread_pool()?, &set.kernels),
            instructions: set.name,
            budget: Budget::new(config.memory, config.threads),
            merge: config.merge,
            stages: Mutex::default(),
            startup_seconds: started.elapsed().as_secs_f64(),
        })
    }

    /// The number of distinct positions at the last ply of `tree`.
    pub fn unique(&mut self, tree: &Tree, watch: &Watch) -> Result<u128, Stop> {
        let (for_levels, for_positions) = self.budget.split_levels();
        unique::count(for_positions, watch, |goal| {
            Descent { budget: for_levels, merge: true, ..self.descent(goal, watch) }.run(&[tree], 1.0).map(drop)
        })
    }

    fn descent<'a>(&'a self, goal: &'a dyn LastPlies, watch: &'a Watch) -> Descent<'a> {
        Descent { workers: &self.workers, goal, budget: self.budget, merge: self.merge, watch, stages: &self.stages }
    }
}

impl Backend for CpuBackend {
    fn description(&self) -> Description {
        let device = format!("{} ({})", threads_in_words(self.workers.size()), self.instructions);
        Description { backend: "cpu".to_owned(), device, software: false }
    }

    fn count(&mut self, trees: &[Tree], watch: &Watch, audit: &Audit) -> Result<Vec<Counts>, Stop> {
        let mut by_depth: Vec<usize> = (0..trees.len()).collect();
        by_depth.sort_by_key(|&index| trees[index].depth);
        // For progress only: a ply costs about ten times the one before.
        let effort = |tree: &Tree| tree.roots.len() as f64 * 10f64.powi(tree.depth.into());
        let total_effort = trees.iter().map(effort).sum::<f64>().max(1.0);

        let mut results = vec![Counts::new(); trees.len()];
        let equal_depths = by_depth.chunk_by(|&one, &other| trees[one].depth == trees[other].depth);
        for indices in equal_depths.flat_map(|indices| indices.chunks(TREES_AT_ONCE)) {
            let batch: Vec<&Tree> = indices.iter().map(|&index| &trees[index]).collect();
            let share = batch.iter().copied().map(effort).sum::<f64>() / total_effort;
            let merged = merged::Merged { audit, limit: self.budget.children };
            let walk = walk::Walk { audit, watch, threads: self.workers.size() };
            let goal: &dyn LastPlies = if self.merge && batch[0].depth >= merged::PLIES { &merged } else { &walk };
            for (&index, counts) in indices.iter().zip(self.descent(goal, watch).run(&batch, share)?) {
                results[index] = counts;
            }
        }
        Ok(results)
    }

    fn stats(&mut self, tree: &Tree, watch: &Watch, audit: &Audit) -> Result<Stats, Stop> {
        let goal = kinds::Kinds::new(audit);
        self.descent(&goal, watch).run(&[tree], 1.0)?;
        Ok(goal.into_total())
    }

    fn profile(&self) -> Profile {
        let stages = worker::lock(&self.stages).clone();
        Profile {
            startup_seconds: self.startup_seconds,
            host_seconds: stages.values().sum(),
            stages,
            ..Profile::default()
        }
    }
}
