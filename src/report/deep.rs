//! How `split`, `work` and `merge` are reported.

use std::fmt;
use std::io::{self, Write};

use super::output::{self, with_prefix};
use super::{Report, Summary, Verdict};
use crate::input::Source;
use crate::jobs::deep::merge::{Conflict, MergeSummary};
use crate::jobs::deep::split::{SplitResult, SplitSummary};
use crate::jobs::deep::work::{Counted, WorkSummary, WorkTally};
use crate::jobs::deep::{Flaw, Rejected};

/// A list of units longer than this many runs is cut short; JSON has it whole.
const MOST_RUNS: usize = 40;

impl Report for SplitResult {
    const COLUMNS: &'static [&'static str] = &["fen", "depth", "ply", "positions", "paths", "units", "bytes", "plan"];

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Ply {}: {} distinct positions, {} paths", self.ply, self.positions, self.paths)?;
        let size = format!("{}B", with_prefix(self.bytes as f64));
        writeln!(out, "Units: {} ({size})", self.units)?;
        writeln!(out, "Plan: {}", self.plan)
    }
}

impl Summary for SplitSummary {}

impl Report for Counted {
    const COLUMNS: &'static [&'static str] = &["unit", "nodes", "seconds", "result", "conflict"];

    fn verdict(&self) -> Verdict {
        if self.conflict { Verdict::Fails("an earlier result differs".to_owned()) } else { Verdict::Holds }
    }

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "unit {}: {} nodes in {:.3} s", self.unit, self.nodes, self.seconds)
    }
}

impl Summary for WorkSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.tally)
    }
}

impl fmt::Display for WorkTally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let WorkTally { units, counted, already_done, busy, needs_another, errors } = *self;
        write!(f, "{}: {counted} counted", output::counted(units as u64, "unit"))?;
        let left = units - counted - already_done - busy - needs_another - errors;
        let rest = [
            (already_done, "already done"),
            (busy, "with other workers"),
            (needs_another, "for another backend or device"),
            (errors, "unreadable"),
            (left, "left"),
        ];
        rest.iter().filter(|(count, _)| *count > 0).try_for_each(|(count, what)| write!(f, ", {count} {what}"))
    }
}

impl Summary for MergeSummary {}

/// What made the results. It gives no rate: the work may have been done anywhere, at any time.
pub fn provenance_note(summary: &MergeSummary) -> String {
    let MergeSummary { units, confirmed, missing, unit_seconds, ran, .. } = summary;
    match units - missing.len() {
        0 => format!("0 of {units} units counted"),
        done => format!("{done} of {units} units counted, {confirmed} confirmed, by {}: {unit_seconds:.3} s", ran.on),
    }
}

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flaw = if self.flaw == Flaw::Damaged { "damaged" } else { "foreign" };
        write!(f, "{flaw} result {}: {}", self.file, self.reason)
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let claims: Vec<String> = (self.results.iter())
            .map(|claim| format!("{} has {} nodes ({}, host {})", claim.file, claim.nodes, claim.on, claim.host))
            .collect();
        write!(f, "conflicting results for unit {}: {}", self.unit, claims.join("; "))
    }
}

/// Rising numbers as `0-3, 7`.
pub fn unit_list(units: &[usize]) -> String {
    let mut runs = units.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let mut shown: Vec<String> = runs.by_ref().take(MOST_RUNS).collect();
    shown.extend(runs.next().map(|_| "... (--format json lists them all)".to_owned()));
    shown.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_listed_as_runs() {
        assert_eq!(unit_list(&[0, 1, 2, 3, 7, 9, 10]), "0-3, 7, 9-10");
        assert!(
            unit_list(&(0..200).step_by(2).collect::<Vec<_>>()).ends_with("78, ... (--format json lists them all)")
        );
    }
}
