//! What the results in a folder say about each unit.

use std::collections::HashSet;
use std::path::PathBuf;

use plyforge_core::backend::Stop;
use serde::Serialize;

use super::folder::{cannot, read_if_present};
use super::sealed::Unreadable;
use super::{Folder, Plan, UnitResult};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Damaged,
    /// Whole, but of another plan.
    Foreign,
}

/// A file among the results that cannot go into the sum.
#[derive(Clone, Debug, Serialize)]
pub struct Rejected {
    pub file: String,
    pub flaw: Flaw,
    pub reason: String,
    #[serde(skip)]
    pub path: PathBuf,
}

pub struct Ledger {
    /// The sound results of each unit, with their files.
    pub by_unit: Vec<Vec<(PathBuf, UnitResult)>>,
    pub rejected: Vec<Rejected>,
    seen: HashSet<PathBuf>,
}

impl Ledger {
    pub fn read(folder: &Folder, plan: &Plan) -> Result<Ledger, Stop> {
        let by_unit = vec![Vec::new(); plan.units.len()];
        let mut ledger = Ledger { by_unit, rejected: Vec::new(), seen: HashSet::new() };
        ledger.refresh(folder, plan)?;
        Ok(ledger)
    }

    /// Takes in the files that have appeared since.
    pub fn refresh(&mut self, folder: &Folder, plan: &Plan) -> Result<(), Stop> {
        for path in folder.result_files()? {
            if self.seen.insert(path.clone())
                && let Some(bytes) = read_if_present(&path)?
            {
                self.enter(path, &bytes, plan)?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, path: PathBuf, bytes: &[u8], plan: &Plan) -> Result<(), Stop> {
        let (flaw, reason) = match UnitResult::parse(bytes) {
            Err(error @ Unreadable::TooNew(_)) => return Err(cannot("use", &path)(error)),
            Err(Unreadable::Damaged(reason)) => (Flaw::Damaged, reason),
            Ok(result) if result.plan != plan.hash => {
                (Flaw::Foreign, format!("it belongs to plan {:.12}, and this is {:.12}", result.plan, plan.hash))
            }
            Ok(result) if result.unit >= plan.units.len() || result.nodes.len() != plan.branches() => {
                (Flaw::Damaged, "its unit or its moves are not the plan's".to_owned())
            }
            Ok(result) if result.stats.as_ref().map(Vec::len) != plan.stats.then_some(plan.branches()) => {
                (Flaw::Damaged, "its statistics are not the plan's".to_owned())
            }
            Ok(result) => {
                self.by_unit[result.unit].push((path, result));
                return Ok(());
            }
        };
        self.rejected.push(Rejected { file: path.display().to_string(), flaw, reason, path });
        Ok(())
    }

    pub fn results(&self, unit: usize) -> impl Iterator<Item = &UnitResult> {
        self.by_unit[unit].iter().map(|(_, result)| result)
    }

    pub fn is_done(&self, unit: usize) -> bool {
        !self.by_unit[unit].is_empty()
    }

    pub fn is_in_conflict(&self, unit: usize) -> bool {
        self.by_unit[unit].windows(2).any(|pair| !pair[0].1.agrees_with(&pair[1].1))
    }

    pub fn is_confirmed(&self, unit: usize) -> bool {
        let is_seconded = |one: &UnitResult| self.results(unit).any(|other| other.by.is_independent_of(&one.by));
        !self.is_in_conflict(unit) && self.results(unit).any(is_seconded)
    }
}
