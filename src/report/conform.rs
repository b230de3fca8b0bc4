//! How `conform` is reported.

use std::io::{self, Write};

use super::output::printable;
use super::{ALARM, Report, Summary, Verdict};
use crate::input::Source;
use crate::jobs::conform::{ConformSummary, Conformance};
use crate::jobs::verify::{Status, Tally};

impl Report for Conformance {
    const COLUMNS: &'static [&'static str] = &["check", "status", "requirement", "message"];

    fn name(&self) -> Option<&str> {
        Some(self.check)
    }

    fn verdict(&self) -> Verdict {
        let why = format!("{}: {}", self.check, self.message.as_deref().unwrap_or_default());
        match self.status {
            Status::Pass => Verdict::Holds,
            Status::Fail => Verdict::Fails(why),
            Status::Skipped => Verdict::Skipped(why),
        }
    }

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let style = if self.status == Status::Fail { ALARM } else { anstyle::Style::new() };
        writeln!(out, "{style}{:<7}{style:#} {}: {}", self.status.name(), self.check, self.requirement)?;
        self.message.iter().try_for_each(|message| writeln!(out, "        {}", printable(message)))
    }
}

impl Summary for ConformSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Tally { passed, failed, skipped, .. } = self.tally;
        writeln!(out, "{}: {passed} passed, {failed} failed, {skipped} could not be checked", printable(&self.engine))
    }
}
