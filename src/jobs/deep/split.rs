//! Making a plan: merging the tree down to some ply, and cutting that ply into units.

use std::num::NonZeroUsize;

use plyforge_core::backend::{Disagreement, HostConfig, Stop, Watch, add_weighted};
use rayon::prelude::*;
use serde::Serialize;

use super::cut::{self, Cut};
use super::ply::{Branches, MergedPly, Wishes};
use super::{Folder, Plan, plan, sealed};
use crate::backend::{Config, Counter, CrossCheck, free_space};
use crate::chess::Position;
use crate::jobs::Count;
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};

pub const MAX_UNITS: usize = 100_000;

/// They wait for the disk, which syncs many files about as fast as one.
const WRITERS: usize = 16;
/// Small plans are the same however little memory is allowed.
const LEAST_WRITING_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy)]
pub struct SplitRequest {
    pub position: Position,
    pub depth: u8,
    pub style: CastlingStyle,
    pub divide: bool,
    pub stats: bool,
    pub units: Option<NonZeroUsize>,
    pub ply: Option<u8>,
}

#[derive(Debug, Serialize)]
pub struct SplitResult {
    pub fen: String,
    pub depth: u8,
    pub ply: u8,
    pub positions: u64,
    pub paths: Count,
    pub units: usize,
    /// The size of the units' files.
    pub bytes: usize,
    /// The plan's hash.
    pub plan: String,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct SplitSummary {
    pub seconds: f64,
}

impl SplitRequest {
    /// The folder's plan, which must be for this position and depth, and have the statistics that are wanted.
    pub fn existing_plan(&self, folder: &Folder) -> Result<Option<Plan>, Stop> {
        match folder.plan_if_any()? {
            Some(plan)
                if plan.fen != fen::write(&self.position) || plan.depth != self.depth || self.stats && !plan.stats =>
            {
                Err(occupied(folder, &plan))
            }
            plan => Ok(plan),
        }
    }

    fn moves(&self) -> Option<Vec<String>> {
        let names = || self.position.legal_moves().iter().map(|&played| uci::write(played, self.style)).collect();
        (self.divide && self.depth > 0).then(names)
    }
}

/// Writes the units, and the plan last. In a folder that has this plan, it restores the units.
/// All that is `fraction` of the watch's job.
pub fn run(
    request: &SplitRequest,
    folder: &Folder,
    config: &Config,
    watch: &Watch,
    fraction: f64,
) -> Result<SplitResult, Stop> {
    let _lock = folder.lock_plan(watch)?;
    write(request, folder, config, watch, fraction)
}

/// The same, for a caller that holds the folder's lock.
pub(super) fn write(
    request: &SplitRequest,
    folder: &Folder,
    config: &Config,
    watch: &Watch,
    fraction: f64,
) -> Result<SplitResult, Stop> {
    let existing = request.existing_plan(folder)?;
    let wishes = Wishes {
        depth: request.depth,
        last_ply: plan::last_ply(request.depth, request.stats),
        ply: request.ply.or(existing.as_ref().map(|plan| plan.ply)),
        units: request.units.or(existing.as_ref().and_then(|plan| NonZeroUsize::new(plan.units.len()))),
        // The scratch file may take half of the same disk.
        folder_bytes: free_space(&folder.0) / 4,
        writing_bytes: (config.host_memory() / 4).max(LEAST_WRITING_BYTES),
    };
    let moves = request.moves();
    let branches = Branches::of(&request.position, moves.is_some());
    let merged = MergedPly::below(&branches, &wishes, config, watch, fraction)?;
    let mut paths = 0;
    merged.survey.paths.iter().try_for_each(|&branch| add_weighted(&mut paths, 1, branch))?;
    if config.cross_check != CrossCheck::Off {
        // The level is still held, so the recount has the memory that writing will.
        let memory = config.memory.map(|memory| memory.min(wishes.writing_bytes));
        let config = Config { merge: true, memory, ..config.clone() };
        check_weights(&branches, merged.ply - branches.ply, &merged.survey.paths, &config, watch)?;
    }

    watch.begin_step(merged.done * fraction, (1.0 - merged.done) * fraction);
    watch.set_stage("planning: writing units");
    let units = write_units(&merged, &wishes, folder, existing.as_ref(), config.thread_count(), watch)?;
    let (bytes, units) =
        (units.iter().map(|(_, bytes)| bytes).sum(), units.into_iter().map(|(hash, _)| hash).collect());
    let (fen, depth, ply, positions) =
        (fen::write(&request.position), request.depth, merged.ply, merged.survey.positions());
    let mut plan = Plan {
        fen,
        depth,
        ply,
        moves,
        stats: request.stats,
        positions,
        paths: Count(paths),
        units,
        hash: String::new(),
    };
    let text = plan.seal();
    // Looked at again, for file systems whose locks do not reach other machines.
    match folder.plan_if_any()? {
        Some(existing) if existing.hash != plan.hash => return Err(occupied(folder, &existing)),
        Some(_) => {}
        None => folder.write_plan(&text)?,
    }
    let Plan { fen, paths, hash, units, .. } = plan;
    Ok(SplitResult { fen, depth, ply, positions, paths, units: units.len(), bytes, plan: hash, warnings: Vec::new() })
}

/// The hash and the size of each unit. Of an `existing` plan, a unit is only ever replaced by itself.
fn write_units(
    merged: &MergedPly,
    wishes: &Wishes,
    folder: &Folder,
    existing: Option<&Plan>,
    threads: usize,
    watch: &Watch,
) -> Result<Vec<(String, usize)>, Stop> {
    let units = wishes.units.map_or_else(|| merged.default_units(wishes), NonZeroUsize::get);
    let write = |(unit, cut): (usize, Result<Cut, Stop>)| {
        let cut = cut?;
        let fraction = cut.positions() as f64 / merged.survey.positions() as f64;
        let bytes = cut.file(watch)?;
        let hash = sealed::hash(&bytes);
        match existing {
            Some(plan) if plan.units.get(unit) != Some(&hash) => return Err(occupied(folder, plan)),
            Some(plan) if folder.unit_bytes(plan, unit).is_ok() => {}
            _ => folder.write_unit(unit, &bytes)?,
        }
        watch.advance(fraction, 0.0);
        Ok((unit, (hash, bytes.len())))
    };
    let threads = merged.units_at_once(units, wishes).clamp(1, threads.max(WRITERS));
    let cuts = cut::cuts(&merged.level, &merged.survey.group_sizes, units).enumerate();
    let writers = HostConfig { threads, ..HostConfig::default() }.thread_pool()?;
    let mut written: Vec<_> = writers.install(|| cuts.par_bridge().map(write).collect::<Result<_, Stop>>())?;
    written.sort_unstable();
    Ok(written.into_iter().map(|(_, file)| file).collect())
}

fn occupied(folder: &Folder, plan: &Plan) -> Stop {
    let stats = if plan.stats { "with" } else { "without" };
    let what = format!(
        "depth {} of {} in {} units at ply {}, {stats} statistics",
        plan.depth,
        plan.fen,
        plan.units.len(),
        plan.ply
    );
    Stop::Usage(format!("{} holds another plan ({what}); choose another folder", folder.0.display()))
}

/// A backend, which counts the last plies without storing them, must find as many paths.
fn check_weights(branches: &Branches, depth: u8, paths: &[u128], config: &Config, watch: &Watch) -> Result<(), Stop> {
    let counts = Counter::open(config)?.count(&branches.trees(depth), &watch.muted())?;
    let recounts = counts.iter().map(|by_ply| by_ply[usize::from(depth)]);
    match branches.positions.iter().zip(paths).zip(recounts).find(|((_, planned), recount)| *planned != recount) {
        None => Ok(()),
        Some(((branch, planned), recount)) => Err(Stop::Disagreement(Box::new(Disagreement {
            fen: fen::write(branch),
            what: format!("perft {depth}"),
            backend: "the plan".to_owned(),
            answer: planned.to_string(),
            checker: "the backend",
            checked_answer: recount.to_string(),
        }))),
    }
}
