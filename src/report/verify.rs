//! How `verify` is reported.

use std::io::{self, Write};

use super::output::printable;
use super::{ALARM, Report, Summary, Verdict};
use crate::input::Source;
use crate::jobs::verify::{CheckedCount, Status, Totals, Verified, VerifySummary};
use crate::notation::fen;

fn mismatch(count: &CheckedCount) -> String {
    let CheckedCount { depth, expected, nodes } = count;
    let sign = if nodes > expected { '+' } else { '-' };
    format!("depth {depth}: expected {expected}, counted {nodes} ({sign}{})", nodes.0.abs_diff(expected.0))
}

impl Verified {
    /// What is wrong, a line each, and then who else says so.
    fn complaints(&self) -> Vec<String> {
        let failed = || self.counts.iter().filter(|count| !count.holds());
        let second_opinion = failed().next().map(|first| match &self.confirmed_by {
            Some(name) => format!("a second backend ({name}) agrees with us at depth {}", first.depth),
            None => "no second backend has recounted this; to get one, run again with another --backend".to_owned(),
        });
        failed().map(mismatch).chain(second_opinion).collect()
    }
}

impl Report for Verified {
    const COLUMNS: &'static [&'static str] = &["status", "depth", "expected", "nodes", "confirmed_by"];

    fn is_new(&self) -> bool {
        self.status != Status::Skipped && !self.is_resumed
    }

    fn verdict(&self) -> Verdict {
        match self.status {
            Status::Pass => Verdict::Holds,
            Status::Fail => Verdict::Fails(self.complaints().join("; ")),
            Status::Skipped => Verdict::Skipped("no count to check".to_owned()),
        }
    }

    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let (Status::Fail, Some(source)) = (self.status, source) else { return Ok(()) };
        writeln!(out, "{ALARM}FAIL{ALARM:#} {}", printable(&source.label()))?;
        let lines = source.position.iter().map(fen::write).chain(self.complaints());
        lines.into_iter().try_for_each(|line| writeln!(out, "  {line}"))
    }

    /// One row, with the first count that fails, or else the deepest.
    fn rows(&self) -> Option<Vec<Vec<String>>> {
        let shown = self.counts.iter().find(|count| !count.holds()).or(self.counts.last());
        let mut row = vec![self.status.name().to_owned()];
        row.extend(
            shown
                .iter()
                .flat_map(|count| [count.depth.to_string(), count.expected.to_string(), count.nodes.to_string()]),
        );
        row.extend(self.confirmed_by.clone());
        row.resize(Self::COLUMNS.len(), String::new());
        Some(vec![row])
    }
}

impl Summary for VerifySummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Totals { tally, counts_checked, counts_skipped, resumed, .. } = self.totals;
        write!(out, "{tally}; {counts_checked} count{} checked", if counts_checked == 1 { "" } else { "s" })?;
        if counts_skipped > 0 {
            write!(out, ", {counts_skipped} left out by the caps")?;
        }
        if resumed > 0 {
            write!(out, "; {resumed} of the records passed in the earlier run")?;
        }
        writeln!(out)
    }
}
