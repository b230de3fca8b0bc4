//! The suites that a run writes besides its results: what did not pass, and what a player said.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use serde::Serialize;

use super::console::Console;
use crate::input::{Entry, Record, Source, write_epd};
use crate::jobs::pipeline::Input;
use crate::report::Report;
use crate::report::output::{Writer, printable};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct FailedArgs {
    /// Also write the records that did not pass to FILE, as EPD that can be run again
    #[arg(long, value_name = "FILE")]
    failed: Option<PathBuf>,
}

impl FailedArgs {
    pub fn open(&self, console: &mut Console) -> anyhow::Result<SuiteFile> {
        SuiteFile::open(self.failed.as_deref(), "--failed", console)
    }
}

#[derive(Serialize)]
struct Line(String);

impl Report for Line {
    const COLUMNS: &'static [&'static str] = &[];

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&self.0))
    }
}

/// A file of EPD lines, at most one for each record of the input.
pub struct SuiteFile {
    writer: Option<Writer>,
    /// The records as they were read, in order; none for one that could not be.
    records: Option<Receiver<Option<Record>>>,
}

impl SuiteFile {
    /// Without a path it does nothing.
    pub fn open(path: Option<&Path>, option: &'static str, console: &mut Console) -> anyhow::Result<SuiteFile> {
        Ok(SuiteFile { writer: console.open_page(path, option)?, records: None })
    }

    /// Keeps a copy of each record of `input` until its result comes.
    pub fn follow<T: 'static>(&mut self, input: Input<T>, record: fn(&T) -> Record) -> Input<T> {
        if self.writer.is_none() {
            return input;
        }
        let (sender, receiver) = mpsc::channel();
        self.records = Some(receiver);
        input.inspect(move |entry| _ = sender.send(entry.content.as_ref().ok().map(record)))
    }

    /// Takes each entry in turn, and writes the line that `epd` gives for it, if any.
    pub fn add<R>(
        &mut self,
        entry: &Entry<R>,
        epd: impl FnOnce(Record, Option<&R>) -> Option<String>,
    ) -> io::Result<()> {
        let record = self.records.as_ref().and_then(|records| records.try_recv().ok()).flatten();
        let Some((writer, record)) = self.writer.as_mut().zip(record) else { return Ok(()) };
        writer.begin();
        epd(record, entry.content.as_ref().ok()).map_or(Ok(()), |line| writer.stage(None, Ok(&Line(line))))?;
        writer.send()
    }

    pub fn add_if_failed<R: Report>(&mut self, entry: &Entry<R>) -> io::Result<()> {
        self.add(entry, |record, result| {
            result
                .is_none_or(Report::is_unsettled)
                .then(|| write_epd(&record.position, entry.source.id.as_deref(), &record.claims))
        })
    }

    pub fn finish(self, console: &Console) -> io::Result<()> {
        self.writer.map_or(Ok(()), |writer| console.finish_another(writer, &()))
    }
}
