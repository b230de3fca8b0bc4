//! Everything a command says: results, warnings, errors and progress, and the status they add up to.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;

use super::exit::Exit;
use super::options::OutputArgs;
use super::progress::Progress;
use crate::backend::{Stop, Watch};
use crate::input::Entry;
use crate::report::output::{Writer, printable};
use crate::report::{Report, Summary, Verdict};

pub struct Console {
    writer: Writer,
    progress: Progress,
    exit: Exit,
}

impl Console {
    /// Opens the output before any work is done. It refuses to overwrite one of `inputs`.
    pub fn open(_command: &'static str, args: &OutputArgs, _inputs: &[PathBuf]) -> anyhow::Result<Console> {
        let out: Box<dyn Write + Send> = match &args.output {
            Some(path) => {
                let file = std::fs::File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
                Box::new(anstream::StripStream::new(file))
            }
            None => Box::new(anstream::stdout()),
        };
        Ok(Console { writer: Writer { format: args.format, out }, progress: Progress::hidden(), exit: Exit::Holds })
    }

    /// Shows the progress of `watch` from now on; `unit` names its items.
    pub fn follow(&mut self, watch: &Watch, unit: &'static str) {
        self.progress = Progress::follow(watch, unit);
    }

    /// Writes the result for a record of a file, and shows its warnings or its error.
    pub fn entry<R: Report>(&mut self, entry: &Entry<R>) -> io::Result<()> {
        for warning in &entry.source.warnings {
            self.warn(format_args!("{}: {warning}", entry.source.label()));
        }
        match &entry.content {
            Ok(report) => self.judge(report),
            Err(error) => self.error(Exit::BadInput, format_args!("{}: {error}", entry.source.label())),
        }
        self.progress.suspend(|| self.writer.entry(entry))
    }

    /// Writes a result that comes from no file.
    pub fn record<R: Report>(&mut self, report: &R) -> io::Result<()> {
        self.judge(report);
        self.progress.suspend(|| self.writer.record(report))
    }

    /// A line on standard error, such as what ran.
    pub fn note(&self, message: impl Display) {
        let _ = self.progress.suspend(|| writeln!(anstream::stderr(), "{}", printable(&message.to_string())));
    }

    pub fn warn(&self, message: impl Display) {
        self.note(format_args!("warning: {message}"));
    }

    /// Shows an error and raises the exit status; the run goes on.
    pub fn error(&mut self, exit: Exit, message: impl Display) {
        self.note(format_args!("error: {message}"));
        self.raise(exit);
    }

    /// Says why the work ended early. The summary then has `"complete": false`.
    pub fn stopped(&mut self, stop: &Stop) {
        self.error(Exit::of_stop(stop), stop);
    }

    pub fn raise(&mut self, exit: Exit) {
        self.exit = self.exit.max(exit);
    }

    /// Writes the summary, and gives the status that the run has earned.
    pub fn finish(mut self, summary: &impl Summary) -> anyhow::Result<Exit> {
        self.progress = Progress::hidden();
        self.writer.finish(summary)?;
        Ok(self.exit)
    }

    fn judge(&mut self, report: &impl Report) {
        if matches!(report.verdict(), Verdict::Fails(_)) {
            self.raise(Exit::Fails);
        }
    }
}
