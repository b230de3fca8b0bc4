//! How `bench` is reported.

mod chart;
pub(super) mod tables;

use std::io::{self, Write};

pub use chart::svg;

use super::output::{Markup, counted, printable, with_prefix};
use super::{Report, Summary, Verdict};
use crate::input::Source;
use crate::jobs::bench::{BenchSummary, Measurement, Subject, label};

/// The two kinds of rate, which are never shown side by side.
const SECTIONS: [(bool, &str); 2] = [
    (false, "Raw: no transposition is merged"),
    (true, "Merged: nodes of the tree a second, not the speed of move generation"),
];

impl Report for Measurement {
    const COLUMNS: &'static [&'static str] = &[
        "contender",
        "backend",
        "device",
        "software",
        "work",
        "depth",
        "merged",
        "nodes",
        "status",
        "median_seconds",
        "min_seconds",
        "max_seconds",
        "nodes_per_second",
        "host_seconds",
        "device_busy",
        "over_baseline",
        "message",
    ];

    fn verdict(&self) -> Verdict {
        self.message.clone().map_or(Verdict::Holds, Verdict::Fails)
    }

    /// The summary's tables hold it.
    fn write_text(&self, _: Option<&Source>, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

impl Summary for BenchSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        tables::write(self, Markup::Plain, out)
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        tables::write(self, Markup::Markdown, out)?;
        // Indented text is code, whatever it holds.
        writeln!(out, "\nThe command:\n\n    {}", printable(&self.command))
    }
}

/// One measurement in a line, for while the others run.
pub fn progress_note(measurement: &Measurement) -> String {
    let kind = if measurement.merged { "merged" } else { "raw" };
    let outcome = measurement.message.clone().or_else(|| Some(format!("{} nodes/s", rate(measurement)?)));
    format!("{}, {} {kind}: {}", contender_label(measurement), work_label(measurement), outcome.unwrap_or_default())
}

fn heading(summary: &BenchSummary) -> String {
    let BenchSummary { plyforge, workload_version, processor, system, cores, date, .. } = summary;
    format!(
        "plyforge {plyforge}, workload {workload_version}, on {processor} ({}, {system}), {date}",
        counted(*cores as u64, "core")
    )
}

/// The measurements of one section, in a group for each piece of work.
fn by_work(summary: &BenchSummary, merged: bool) -> Vec<Vec<&Measurement>> {
    let mut section: Vec<_> = summary.measurements.iter().filter(|measurement| measurement.merged == merged).collect();
    section.sort_by_key(|measurement| (measurement.work, measurement.depth));
    section.chunk_by(|a, b| a.is_same_work(b)).map(<[_]>::to_vec).collect()
}

fn work_label(measurement: &Measurement) -> String {
    let subject = if measurement.work == Subject::Deep { Subject::Startpos } else { measurement.work };
    format!("{} d{}", subject.name(), measurement.depth)
}

fn contender_label(measurement: &Measurement) -> String {
    label(&measurement.contender, &measurement.on)
}

fn rate(measurement: &Measurement) -> Option<String> {
    measurement.timing.as_ref().map(|timing| with_prefix(timing.nodes_per_second))
}
