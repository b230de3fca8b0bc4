//! Everything a command says: results, warnings, errors and progress, and the status they add up to.

mod destination;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use super::exit::Exit;
use super::options::OutputArgs;
use super::progress::Progress;
use crate::backend::{Stop, Watch};
use crate::input::{Entry, Source};
use crate::notation::Diagnostic;
use crate::report::output::{Detail, Diagnostics, Writer, printable};
use crate::report::{Report, Summary, Verdict};

pub struct Console {
    writer: Writer,
    diagnostics: Diagnostics,
    progress: Progress,
    exit: Exit,
    is_complete: bool,
}

impl Console {
    /// Opens the output before any work is done. It refuses to overwrite one of `inputs`.
    pub fn open(command: &'static str, args: &OutputArgs, inputs: &[PathBuf]) -> anyhow::Result<Console> {
        let writer = Writer::new(command, args.format, destination::open(args.output.as_deref(), inputs)?)?;
        let (diagnostics, progress) = (Diagnostics::default(), Progress::hidden());
        Ok(Console { writer, diagnostics, progress, exit: Exit::Holds, is_complete: true })
    }

    /// Sets how much is shown of the warnings about records.
    pub fn show(&mut self, detail: Detail) {
        self.diagnostics.detail = detail;
    }

    /// Shows the progress of `watch` from now on; `unit` names its items.
    pub fn follow(&mut self, watch: &Watch, unit: &'static str) {
        self.progress = Progress::follow(watch, unit);
    }

    /// Writes the result for a record of a file, and shows its warnings or its error.
    pub fn entry<R: Report>(&mut self, entry: &Entry<R>) -> io::Result<()> {
        let text = self.diagnostics.of_record(&entry.source, entry.content.as_ref().err());
        self.say(&text);
        self.write(Some(&entry.source), entry.content.as_ref())
    }

    /// Writes a result that comes from no file.
    pub fn record<R: Report>(&mut self, report: &R) -> io::Result<()> {
        self.write(None, Ok(report))
    }

    /// A line on standard error, such as what ran.
    pub fn note(&self, message: impl Display) {
        self.say(&format!("{}\n", printable(&message.to_string())));
    }

    pub fn warn(&self, message: impl Display) {
        self.say(&Diagnostics::warning(&message.to_string()));
    }

    /// Shows an error and raises the exit status; the run goes on.
    pub fn error(&mut self, exit: Exit, message: impl Display) {
        let message = message.to_string();
        self.say(&Diagnostics::error(&message));
        self.writer.run_error(&message);
        self.raise(exit);
    }

    /// Says why the work ended early. The summary then has `"complete": false`.
    pub fn stopped(&mut self, stop: &Stop) {
        self.is_complete = false;
        self.error(Exit::of_stop(stop), stop);
    }

    pub fn raise(&mut self, exit: Exit) {
        self.exit = self.exit.max(exit);
    }

    /// Writes the summary, and gives the status that the run has earned.
    pub fn finish(mut self, summary: &impl Summary) -> anyhow::Result<Exit> {
        self.progress = Progress::hidden();
        let left_out = self.diagnostics.left_out();
        self.say(&left_out);
        self.writer.finish(summary, self.is_complete)?;
        Ok(self.exit)
    }

    fn write<R: Report>(&mut self, source: Option<&Source>, content: Result<&R, &Diagnostic>) -> io::Result<()> {
        match content.map(Report::verdict) {
            Err(_) => self.raise(Exit::BadInput),
            Ok(Verdict::Fails(_)) => self.raise(Exit::Fails),
            Ok(_) => {}
        }
        self.writer.stage(source, content)?;
        if self.writer.needs_terminal() { self.progress.suspend(|| self.writer.send()) } else { self.writer.send() }
    }

    /// Results go out first, so that a log of both streams keeps their order.
    fn say(&self, text: &str) {
        if !text.is_empty() {
            self.writer.flush();
            let _ = self.progress.suspend(|| anstream::stderr().write_all(text.as_bytes()));
        }
    }
}
