//! How `bisect` is reported.

use std::io::{self, Write};

use super::output::printable;
use super::{ALARM, Report, Summary, Verdict};
use crate::diagnosis::{ALSO, Diagnosis};
use crate::input::Source;
use crate::jobs::bisect::{BisectResult, EngineSummary, Outcome};

impl Report for BisectResult {
    const COLUMNS: &'static [&'static str] =
        &["status", "fen", "path", "missing", "extra", "duplicated", "title", "minimal_fen", "reproduce"];

    fn verdict(&self) -> Verdict {
        match &self.outcome {
            Outcome::Agree { .. } => Verdict::Holds,
            Outcome::Differ(diagnosis) => Verdict::Fails(diagnosis.titles()),
        }
    }

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        match &self.outcome {
            Outcome::Agree { nodes, .. } => {
                writeln!(out, "The engine agrees up to depth {}: {nodes} nodes", self.depth)
            }
            Outcome::Differ(diagnosis) => write_diagnosis(diagnosis, out),
        }
    }

    fn rows(&self) -> Option<Vec<Vec<String>>> {
        let mut row = match &self.outcome {
            Outcome::Agree { fen, .. } => vec!["agree".to_owned(), fen.clone()],
            Outcome::Differ(diagnosis) => {
                let (found, smallest) = (&diagnosis.found, diagnosis.smallest());
                let lists =
                    [&diagnosis.path, &found.missing, &found.extra, &found.duplicated].map(|list| list.join(" "));
                let rest = [&diagnosis.title, &smallest.fen, &smallest.reproduce].map(String::clone);
                [&["differ".to_owned(), found.fen.clone()][..], &lists, &rest].concat()
            }
        };
        row.resize(Self::COLUMNS.len(), String::new());
        Some(vec![row])
    }
}

impl Summary for EngineSummary {}

/// What ran, for standard error.
pub fn engine_note(summary: &EngineSummary) -> String {
    let protocol = summary.protocol.map(|protocol| format!(" (--protocol {protocol})"));
    format!("{}{} against {}", summary.engine, protocol.unwrap_or_default(), summary.ran)
}

pub(super) fn write_diagnosis(diagnosis: &Diagnosis, out: &mut dyn Write) -> io::Result<()> {
    for (index, diagnosis) in diagnosis.each().enumerate() {
        writeln!(out, "{}{ALARM}{}{ALARM:#}\n", if index == 0 { "" } else { ALSO }, diagnosis.title)?;
        write_lines(&diagnosis.details(), out)?;
    }
    Ok(())
}

pub(super) fn write_lines(lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}
