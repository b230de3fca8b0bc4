//! How `lint` is reported.

use std::fmt;
use std::io::{self, Write};

use super::output::{counted, printable};
use super::{Report, Summary};
use crate::input::Source;
use crate::jobs::lint::{LintResult, LintSummary};

impl Report for LintResult {
    const COLUMNS: &'static [&'static str] = &["status", "epd"];

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        self.epd.as_deref().map_or(Ok(()), |epd| writeln!(out, "{}", printable(epd)))
    }
}

impl fmt::Display for LintSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (records, errors) = (counted(self.records, "record"), counted(self.errors, "error"));
        write!(f, "{records}, {errors}, {}", counted(self.warnings, "warning"))
    }
}

impl Summary for LintSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.normalize { Ok(()) } else { writeln!(out, "{self}") }
    }
}
