//! How `bisect` is reported.

use std::io::{self, Write};

use super::output::printable;
use super::{ALARM, Report, Summary, Verdict};
use crate::diagnosis::{Cause, Diagnosis, FailingPosition};
use crate::input::Source;
use crate::jobs::bisect::{BisectResult, EngineSummary, Outcome};
use crate::notation::diagram;

impl Report for BisectResult {
    const COLUMNS: &'static [&'static str] =
        &["status", "fen", "path", "missing", "extra", "duplicated", "title", "minimal_fen", "reproduce"];

    fn verdict(&self) -> Verdict {
        match &self.outcome {
            Outcome::Agree { .. } => Verdict::Holds,
            Outcome::Differ(diagnosis) => Verdict::Fails(diagnosis.title.clone()),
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

impl Summary for EngineSummary {
    fn write_text(&self, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

/// What ran, for standard error.
pub fn engine_note(summary: &EngineSummary) -> String {
    let protocol = summary.protocol.map(|protocol| format!(" (--protocol {protocol})"));
    format!("{}{} against {}", summary.engine, protocol.unwrap_or_default(), summary.ran)
}

pub(super) fn write_diagnosis(diagnosis: &Diagnosis, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{ALARM}{}{ALARM:#}\n", diagnosis.title)?;
    write_position(&diagnosis.found, &diagnosis.path, out)?;
    field(out, "Evidence", evidence(diagnosis))?;
    if let Some(minimal) = diagnosis.minimal.as_ref().filter(|minimal| minimal.reproduce != diagnosis.found.reproduce) {
        writeln!(out, "\n  With all that the fault does not need taken away:\n")?;
        write_position(minimal, &[], out)?;
    }
    let smallest = diagnosis.smallest();
    writeln!(out)?;
    lines(out, "By hand", &smallest.commands)?;
    field(out, "Reproduce", &smallest.reproduce)
}

fn write_position(failing: &FailingPosition, path: &[String], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", diagram::draw(&failing.position, "    "))?;
    field(out, "FEN", &failing.fen)?;
    if !path.is_empty() {
        field(out, "Path", &path.join(" "))?;
    }
    let asked = &failing.asked;
    if !asked.moves.is_empty() {
        field(out, "Given as", &format!("{} moves {}", asked.fen, asked.moves.join(" ")))?;
    }
    let answer = match (&failing.fault, asked.nodes) {
        (Some(fault), _) => fault.to_string(),
        (None, nodes) => format!("the engine counts {}", nodes.unwrap_or_default()),
    };
    field(out, &format!("Depth {}", asked.depth), &format!("expected {}, {answer}", asked.expected))?;
    for group in failing.moves.chunk_by(|one, other| (one.rule, one.error) == (other.rule, other.error)) {
        let (initial, rest) = group[0].error.name().split_at(1);
        let moves: Vec<&str> = group.iter().map(|wrong| wrong.text.as_str()).collect();
        let doubt = if failing.guessed { "probably among " } else { "" };
        let text = format!("{doubt}{} ({})", moves.join(" "), group[0].rule.description);
        field(out, &(initial.to_uppercase() + rest), &text)?;
    }
    if !failing.miscounted.is_empty() {
        let after = failing.last_right.as_ref().map(|played| format!(" (the first comes after {played})"));
        field(out, "Miscounted", &(failing.miscounted.join(" ") + &after.unwrap_or_default()))?;
    }
    failing.fault.iter().try_for_each(|fault| lines(out, "Last lines", &fault.last_lines))
}

fn evidence(diagnosis: &Diagnosis) -> &'static str {
    match diagnosis.cause {
        Cause::Generation => "the position is wrong when it is given as a FEN, with no move made",
        Cause::Fen => "the position is wrong as a FEN, but right when a move leads to it",
        Cause::Make => "the position is right as a FEN, but wrong when these moves lead to it",
        Cause::Unmake => "each position below is right by itself, so one move spoils the next (or a hash table does)",
        _ if !diagnosis.repeatable => "a new process did not fail when it was asked again",
        Cause::Hang => "a new process hangs too; if the engine is only slow, raise --timeout",
        _ => "a new process fails in the same way",
    }
}

pub(super) fn field(out: &mut dyn Write, name: &str, text: &str) -> io::Result<()> {
    let label = if name.is_empty() { String::new() } else { format!("{name}:") };
    writeln!(out, "  {label:<12}{}", printable(text))
}

fn lines(out: &mut dyn Write, name: &str, lines: &[String]) -> io::Result<()> {
    lines.iter().enumerate().try_for_each(|(index, line)| field(out, if index == 0 { name } else { "" }, line))
}
