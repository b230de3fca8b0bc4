//! Making a plan: merging the tree down to some ply, and cutting that ply into units.

use std::num::NonZeroUsize;

use rayon::prelude::*;
use serde::Serialize;

use super::level::{Entry, PlanLevel};
use super::{Folder, Plan, sealed, unit};
use crate::backend::{Audit, Config, Counter, CrossCheck, Disagreement, Stop, Tree, Watch, add_weighted};
use crate::chess::Position;
use crate::jobs::Count;
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};

pub const MAX_UNITS: usize = 100_000;

/// The same on every machine, so that plans are. It allows ply 6 of the start position.
const DEFAULT_MEMORY: u64 = 768 << 20;

/// A level within this has fewer sides and weights than 32 bits can number.
const MOST_MEMORY: u64 = u32::MAX as u64 * size_of::<Entry>() as u64;

/// The backends merge nothing in the last two plies, and the ply before them within groups that
/// units keep whole. So a plan at this distance from the leaves loses nothing, and no later one gains.
const UNSHARED_PLIES: u8 = 3;

/// They wait for the disk, which syncs many files about as fast as one.
const WRITERS: usize = 16;

#[derive(Clone, Copy)]
pub struct Request {
    pub position: Position,
    pub depth: u8,
    pub style: CastlingStyle,
    pub divide: bool,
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

impl Request {
    /// The folder's plan, which must be for this position and depth.
    pub fn existing_plan(&self, folder: &Folder) -> Result<Option<Plan>, Stop> {
        match folder.plan_if_any()? {
            Some(plan) if plan.fen != fen::write(&self.position) || plan.depth != self.depth => {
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
pub fn run(request: &Request, folder: &Folder, config: &Config, watch: &Watch) -> Result<SplitResult, Stop> {
    let existing = request.existing_plan(folder)?;
    let request = Request {
        units: request.units.or(existing.as_ref().and_then(|plan| NonZeroUsize::new(plan.units.len()))),
        ply: request.ply.or(existing.as_ref().map(|plan| plan.ply)),
        ..*request
    };
    let (mut plan, files) = config.host().thread_pool()?.install(|| make_plan(&request, config, watch))?;
    let text = plan.seal();
    if let Some(existing) = existing.filter(|existing| existing.hash != plan.hash) {
        return Err(occupied(folder, &existing));
    }
    let writers = Config { threads: NonZeroUsize::new(WRITERS), ..config.clone() }.host().thread_pool()?;
    let write = |(unit, bytes): (usize, &Vec<u8>)| watch.check().and_then(|()| folder.write_unit(unit, bytes));
    writers.install(|| files.par_iter().enumerate().try_for_each(write))?;
    folder.write_plan(&text)?;
    let Plan { fen, depth, ply, positions, paths, hash, .. } = plan;
    let bytes = files.iter().map(Vec::len).sum();
    Ok(SplitResult { fen, depth, ply, positions, paths, units: files.len(), bytes, plan: hash, warnings: Vec::new() })
}

fn occupied(folder: &Folder, plan: &Plan) -> Stop {
    let what = format!("depth {} of {} in {} units at ply {}", plan.depth, plan.fen, plan.units.len(), plan.ply);
    Stop::Usage(format!("{} holds another plan ({what}); choose another folder", folder.0.display()))
}

fn make_plan(request: &Request, config: &Config, watch: &Watch) -> Result<(Plan, Vec<Vec<u8>>), Stop> {
    let moves = request.moves();
    let (level, growth) = descend(request, moves.is_some(), config, watch)?;
    let by_branch = level.paths_by_branch(moves.as_ref().map_or(1, Vec::len))?;
    if config.cross_check != CrossCheck::Off {
        check_weights(&request.position, moves.is_some(), level.ply, &by_branch, config, watch)?;
    }
    let mut paths = 0;
    by_branch.iter().try_for_each(|&branch| add_weighted(&mut paths, 1, branch))?;

    let units = request.units.map_or_else(|| default_units(&level, request.depth, growth), NonZeroUsize::get);
    let files: Vec<Vec<u8>> = cut(&level.entries, units).par_iter().map(|run| unit::encode(&level, run)).collect();
    let plan = Plan {
        fen: fen::write(&request.position),
        depth: request.depth,
        ply: level.ply,
        moves,
        positions: level.entries.len() as u64,
        paths: Count(paths),
        units: files.iter().map(|bytes| sealed::hash(bytes)).collect(),
        hash: String::new(),
    };
    Ok((plan, files))
}

/// The plan's level, and the factor by which a ply multiplies the distinct positions there.
fn descend(request: &Request, divide: bool, config: &Config, watch: &Watch) -> Result<(PlanLevel, f64), Stop> {
    let mut level = PlanLevel::first(&request.position, divide)?;
    let lowest = level.ply;
    if request.ply.is_some_and(|ply| !(lowest..=request.depth).contains(&ply)) {
        return Err(Stop::Usage(format!("--ply must be from {lowest} to the depth")));
    }
    let audit = Audit::new(config.cross_check != CrossCheck::Off);
    let mut sizes = vec![1, 1, level.entries.len()];
    while goes_deeper(&level, request, config)? {
        level = level.next(watch, &audit)?;
        sizes.push(level.entries.len());
    }
    let two_plies_up = sizes[sizes.len() - 3].max(1);
    let growth = (level.entries.len() as f64 / two_plies_up as f64).sqrt();
    Ok((level, growth))
}

fn goes_deeper(level: &PlanLevel, request: &Request, config: &Config) -> Result<bool, Stop> {
    let Some(ply) = request.ply else {
        let is_too_small = level.entries.len() < request.units.map_or(0, NonZeroUsize::get);
        let gains = level.ply + UNSHARED_PLIES < request.depth || is_too_small && level.ply < request.depth;
        return Ok(gains && level.bytes_for_next() <= config.memory.unwrap_or(DEFAULT_MEMORY).min(MOST_MEMORY));
    };
    let allowed = || config.memory.unwrap_or_else(crate::backend::available_memory).min(MOST_MEMORY);
    if level.ply < ply && level.bytes_for_next() > allowed() {
        let (next, mebibytes) = (level.ply + 1, level.bytes_for_next() >> 20);
        return Err(Stop::Usage(format!("ply {next} would take about {mebibytes}M; lower --ply or raise --memory")));
    }
    Ok(level.ply < ply)
}

/// A backend, with its own generator and its own merging, must find as many paths.
fn check_weights(
    root: &Position,
    divide: bool,
    ply: u8,
    paths: &[u128],
    config: &Config,
    watch: &Watch,
) -> Result<(), Stop> {
    let children = || root.legal_moves().iter().map(|&played| root.after(played)).collect();
    let (branches, depth): (Vec<Position>, u8) = if divide { (children(), ply - 1) } else { (vec![*root], ply) };
    let trees: Vec<Tree> = branches.iter().map(|branch| Tree::of(branch, depth)).collect();
    let config = Config { merge: true, ..config.clone() };
    let counts = Counter::open(&config)?.count(&trees, &watch.muted())?;
    let recounts = counts.iter().map(|by_ply| by_ply[usize::from(depth)]);
    match branches.iter().zip(paths).zip(recounts).find(|((_, planned), recount)| *planned != recount) {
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

/// Larger jobs get both more units and larger ones, since transpositions across units are lost.
fn default_units(level: &PlanLevel, depth: u8, growth: f64) -> usize {
    let plies_left = depth.saturating_sub(level.ply + UNSHARED_PLIES);
    let millions_of_positions = (0..plies_left).fold(level.entries.len() as f64 / 1e6, |size, _| size * growth);
    (millions_of_positions.powf(2.0 / 3.0) as usize).clamp(8, 20_000)
}

/// Runs of about equal length. One ends where the waiting side changes, if that is near.
fn cut(entries: &[Entry], units: usize) -> Vec<&[Entry]> {
    let units = units.min(entries.len());
    let border = |unit: usize| {
        let even = (unit as u64 * entries.len() as u64 / units as u64) as usize;
        let mut near = even..(even + entries.len() / units / 2).min(entries.len());
        near.find(|&index| index == 0 || entries[index - 1].waiting != entries[index].waiting).unwrap_or(even)
    };
    (0..units).map(|unit| &entries[border(unit)..border(unit + 1)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_cover_every_entry_once_and_spare_small_groups() {
        let entries: Vec<Entry> = (0..1000).map(|moving| Entry { waiting: moving / 7, moving, weights: 0 }).collect();
        for units in [1, 2, 13, 60, 999, 1000, 5000] {
            let runs = cut(&entries, units);
            assert_eq!(runs.len(), units.min(1000));
            assert!(runs.iter().all(|run| !run.is_empty()));
            assert!(runs.concat().iter().map(|entry| entry.moving).eq(0..1000));
            assert!(units > 60 || runs.iter().all(|run| run[0].moving % 7 == 0));
        }
        assert!(cut(&[], 8).is_empty());
    }
}
