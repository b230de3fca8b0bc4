//! How `verify --engine` is reported.

use std::io::{self, Write};

use super::bisect::{write_diagnosis, write_lines};
use super::output::{counted, printable};
use super::{ALARM, Report, Summary, Verdict};
use crate::diagnosis::field;
use crate::input::Source;
use crate::jobs::Account;
use crate::jobs::verify::Status;
use crate::jobs::verify_engine::{CheckSummary, Coverage, EngineCheck};

impl Report for EngineCheck {
    const COLUMNS: &'static [&'static str] =
        &["status", "depth", "expected", "nodes", "detail", "title", "minimal_fen", "reproduce"];

    fn is_new(&self) -> bool {
        self.checked.status != Status::Skipped && !self.is_resumed
    }

    fn account(&self) -> Account {
        self.account
    }

    fn verdict(&self) -> Verdict {
        let message = self.message.clone().unwrap_or_default();
        match (self.checked.status, &self.diagnosis) {
            (Status::Pass, _) => Verdict::Holds,
            (Status::Skipped, _) => Verdict::Skipped(message),
            (Status::Fail, None) => Verdict::Fails(message),
            (Status::Fail, Some(diagnosis)) => Verdict::Fails(format!("{message}; {}", diagnosis.titles())),
        }
    }

    /// Only failures are shown, and each kind of fault in full only once.
    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let (Status::Fail, Some(message)) = (self.checked.status, &self.message) else { return Ok(()) };
        let label = source.map(Source::label).unwrap_or_default();
        write!(out, "{ALARM}FAIL{ALARM:#} {}: {}", printable(&label), printable(message))?;
        match &self.diagnosis {
            Some(diagnosis) if self.is_repeat && diagnosis.found.fault.is_some() => {
                writeln!(out, " on {}", diagnosis.found.fen)
            }
            Some(diagnosis) if self.is_repeat => writeln!(out, "; {}", diagnosis.titles()),
            Some(diagnosis) => {
                writeln!(out)?;
                write_diagnosis(diagnosis, out)?;
                writeln!(out)
            }
            None => writeln!(out),
        }
    }

    /// One row, with the first count that fails, or else the deepest.
    fn rows(&self) -> Option<Vec<Vec<String>>> {
        let counts = &self.checked.counts;
        let shown = counts.iter().find(|count| !count.holds()).or(counts.last().filter(|_| self.diagnosis.is_none()));
        let numbers = shown.map(|count| [count.depth.to_string(), count.expected.to_string(), count.nodes.to_string()]);
        let fault =
            self.diagnosis.as_ref().map(|found| [&found.title, &found.smallest().fen, &found.smallest().reproduce]);
        let mut row = vec![self.checked.status.name().to_owned()];
        row.extend(numbers.unwrap_or_default());
        row.push(self.message.clone().unwrap_or_default());
        row.extend(fault.map(|cells| cells.map(String::clone)).unwrap_or_default());
        Some(vec![row])
    }
}

impl Summary for CheckSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let totals = &self.totals;
        let records = |count: u64| counted(count, "record");
        for group in &totals.faults {
            writeln!(out, "\n{}: {ALARM}{}{ALARM:#}", records(group.records), group.title)?;
            write_lines(&[field("Smallest", &group.smallest.fen), field("Reproduce", &group.smallest.reproduce)], out)?;
        }
        if !totals.faults.is_empty() {
            writeln!(out)?;
        }
        if totals.wrong_in_suite > 0 {
            writeln!(out, "{}: the file is wrong, and the engine right", records(totals.wrong_in_suite))?;
        }
        for (reason, &count) in &totals.skipped_because {
            writeln!(out, "{} skipped: {reason}", records(count))?;
        }
        if let Some(Coverage { covered, not_tested, .. }) = &totals.coverage {
            let areas = Vec::from_iter(covered.iter().map(|(area, passes)| format!("{} ({passes})", area.name())));
            writeln!(out, "Passed: {}", if areas.is_empty() { "nothing".to_owned() } else { areas.join(", ") })?;
            not_tested.iter().try_for_each(|(area, why)| writeln!(out, "Not tested: {}, since {why}", area.name()))?;
        }
        if totals.resumed > 0 {
            writeln!(out, "{} passed in the earlier run", records(totals.resumed))?;
        }
        writeln!(out, "{}; {} checked", totals.tally, counted(totals.counts_checked, "count"))
    }
}
