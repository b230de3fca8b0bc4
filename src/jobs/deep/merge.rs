//! Adding up the results, if all is well with them.

use std::collections::BTreeSet;
use std::time::Instant;

use plyforge_core::backend::{Description, Stats, Stop};
use serde::Serialize;

use super::ledger::Ledger;
use super::{Folder, Percentage, Plan, Rejected, UnitResult};
use crate::chess::CastlingMode;
use crate::jobs::perft::{self, PerftResult};
use crate::jobs::{Count, Ran};
use crate::notation::{fen, uci};

pub struct Merged {
    /// None if the summary has any objection.
    pub total: Option<PerftResult>,
    pub summary: MergeSummary,
}

#[derive(Debug, Serialize)]
pub struct MergeSummary {
    /// The plan's hash.
    pub plan: String,
    pub units: usize,
    /// How many units two independent backends or devices agree on.
    pub confirmed: usize,
    pub missing: Vec<usize>,
    pub rejected: Vec<Rejected>,
    pub conflicts: Vec<Conflict>,
    /// When too few units are confirmed, those of the sample that are not.
    pub unconfirmed: Vec<usize>,
    /// The time that the results took, over all workers.
    pub unit_seconds: f64,
    /// Everything that made a result.
    #[serde(flatten)]
    pub ran: Ran,
}

/// A unit whose results differ.
#[derive(Debug, Serialize)]
pub struct Conflict {
    pub unit: usize,
    pub results: Vec<Claimed>,
}

#[derive(Debug, Serialize)]
pub struct Claimed {
    pub file: String,
    pub nodes: Count,
    #[serde(flatten)]
    pub on: Description,
    pub host: String,
}

pub fn run(folder: &Folder, plan: &Plan, confirm: Option<Percentage>, started: Instant) -> Result<Merged, Stop> {
    let ledger = Ledger::read(folder, plan)?;
    let units = || 0..plan.units.len();
    let results = || units().flat_map(|unit| ledger.results(unit));
    let confirmed = units().filter(|&unit| ledger.is_confirmed(unit)).count();
    let mut unconfirmed =
        confirm.map(|percentage| percentage.sample(plan)).filter(|sample| confirmed < sample.len()).unwrap_or_default();
    unconfirmed.retain(|&unit| !ledger.is_confirmed(unit));
    let summary = MergeSummary {
        plan: plan.hash.clone(),
        units: plan.units.len(),
        confirmed,
        missing: units().filter(|&unit| !ledger.is_done(unit)).collect(),
        rejected: ledger.rejected.clone(),
        conflicts: units().filter(|&unit| ledger.is_in_conflict(unit)).map(|unit| conflict(&ledger, unit)).collect(),
        unconfirmed,
        unit_seconds: results().fold(0.0, |sum, result| sum + result.milliseconds as f64) / 1000.0,
        ran: Ran::since(started, all_of(&results().collect::<Vec<_>>())),
    };
    let MergeSummary { missing, rejected, conflicts, unconfirmed, .. } = &summary;
    let is_sound = missing.is_empty() && rejected.is_empty() && conflicts.is_empty() && unconfirmed.is_empty();
    Ok(Merged { total: is_sound.then(|| total(plan, &ledger)).transpose()?, summary })
}

fn total(plan: &Plan, ledger: &Ledger) -> Result<PerftResult, Stop> {
    if plan.depth == 0 {
        return perft::at_the_root(plan.fen.clone(), true, plan.metric());
    }
    let mut branches = vec![Stats::default(); plan.branches()];
    for result in (0..plan.units.len()).filter_map(|unit| ledger.results(unit).next()) {
        branches.iter_mut().zip(result.branches()).try_for_each(|(sum, branch)| sum.add_weighted(1, &branch))?;
    }
    // Units that stand at the first ply do not know the moves that led there.
    if plan.stats && plan.ply == plan.depth {
        let (root, _) = fen::parse(&plan.fen, CastlingMode::Chess960).map_err(|error| Stop::Usage(error.message))?;
        let of_move = |name: &String| uci::find(&root, name).map(|played| Stats::of_move(&root, played));
        branches = plan
            .moves
            .as_ref()
            .map_or(vec![Stats::by_rules(&root)], |names| names.iter().filter_map(of_move).collect());
    }
    PerftResult::of_branches((plan.fen.clone(), plan.depth), plan.moves.as_deref(), &branches, plan.metric())
}

fn conflict(ledger: &Ledger, unit: usize) -> Conflict {
    let claims = ledger.by_unit[unit].iter().map(|(path, result)| Claimed {
        file: path.display().to_string(),
        nodes: Count(result.nodes.iter().fold(0, |sum: u128, count| sum.saturating_add(count.0))),
        on: result.by.on.clone(),
        host: result.by.host.clone(),
    });
    Conflict { unit, results: claims.collect() }
}

fn all_of(results: &[&UnitResult]) -> Description {
    let joined = |field: fn(&Description) -> &str| {
        // A unit that was shared names its processors in the same way.
        let distinct: BTreeSet<&str> = results.iter().flat_map(|result| field(&result.by.on).split(" + ")).collect();
        if distinct.is_empty() { "none".to_owned() } else { Vec::from_iter(distinct).join(" + ") }
    };
    let software = results.iter().any(|result| result.by.on.software);
    Description { backend: joined(|on| &on.backend), device: joined(|on| &on.device), software }
}
