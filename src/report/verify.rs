//! How `verify` is reported.

use std::io::{self, Write};

use super::output::printable;
use super::{ALARM, Report, Summary, Verdict};
use crate::input::Source;
use crate::jobs::Account;
use crate::jobs::verify::{CheckedCount, CheckedStat, Status, Totals, Verified, VerifySummary};
use crate::notation::fen;

fn mismatch(count: &CheckedCount) -> String {
    let CheckedCount { depth, expected, nodes } = count;
    let sign = if nodes > expected { '+' } else { '-' };
    format!("depth {depth}: expected {expected}, counted {nodes} ({sign}{})", nodes.0.abs_diff(expected.0))
}

impl Verified {
    /// What is wrong, a line each, and then who else says so.
    fn complaints(&self) -> Vec<String> {
        let failed = || self.checked.counts.iter().filter(|count| !count.holds());
        let failed_stats = || self.checked.stats.iter().filter(|stat| !stat.holds());
        let first = failed().map(|count| count.depth).chain(failed_stats().map(|stat| stat.depth)).next();
        let second_opinion = first.map(|depth| match &self.confirmed_by {
            Some(name) => format!("a second backend ({name}) agrees with us at depth {depth}"),
            None => "no second backend has recounted this; to get one, run again with another --backend".to_owned(),
        });
        failed().map(mismatch).chain(failed_stats().map(ToString::to_string)).chain(second_opinion).collect()
    }
}

impl Report for Verified {
    const COLUMNS: &'static [&'static str] = &["status", "depth", "expected", "nodes", "confirmed_by", "column"];

    fn is_new(&self) -> bool {
        self.checked.status != Status::Skipped && !self.is_resumed
    }

    fn account(&self) -> Account {
        Verified::account(self)
    }

    fn verdict(&self) -> Verdict {
        match self.checked.status {
            Status::Pass => Verdict::Holds,
            Status::Fail => Verdict::Fails(self.complaints().join("; ")),
            Status::Skipped => Verdict::Skipped("no count to check".to_owned()),
        }
    }

    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let (Status::Fail, Some(source)) = (self.checked.status, source) else { return Ok(()) };
        writeln!(out, "{ALARM}FAIL{ALARM:#} {}", printable(&source.label()))?;
        let lines = source.position.iter().map(fen::write).chain(self.complaints());
        lines.into_iter().try_for_each(|line| writeln!(out, "  {line}"))
    }

    /// One row, with the first count that fails, or else the first column that does, or else the deepest count.
    fn rows(&self) -> Option<Vec<Vec<String>>> {
        let of_count =
            |count: &CheckedCount| [count.depth.to_string(), count.expected.to_string(), count.nodes.to_string()];
        let of_stat = |CheckedStat { depth, expected, counted, .. }: &CheckedStat| {
            [depth.to_string(), expected.to_string(), counted.to_string()]
        };
        let count = self.checked.counts.iter().find(|count| !count.holds());
        let stat = self.checked.stats.iter().find(|stat| count.is_none() && !stat.holds());
        let mut row = vec![self.checked.status.name().to_owned()];
        row.extend(stat.map(of_stat).or(count.or(self.checked.counts.last()).map(of_count)).unwrap_or_default());
        row.push(self.confirmed_by.clone().unwrap_or_default());
        row.push(stat.map(|stat| stat.column.to_string()).unwrap_or_default());
        Some(vec![row])
    }
}

impl Summary for VerifySummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Totals { tally, counts_checked, stats_checked, counts_skipped, resumed, .. } = self.totals;
        write!(out, "{tally}; {counts_checked} count{} checked", if counts_checked == 1 { "" } else { "s" })?;
        if stats_checked > 0 {
            write!(out, ", and {stats_checked} of captures, checks and the like")?;
        }
        if counts_skipped > 0 {
            write!(out, ", {counts_skipped} left out by the caps")?;
        }
        if resumed > 0 {
            write!(out, "; {resumed} of the records passed in the earlier run")?;
        }
        writeln!(out)
    }
}
