//! Everything a command says: results, warnings, errors and progress, and the status they add up to.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::exit::Exit;
use super::progress::Progress;
use crate::backend::{Stop, Watch};
use crate::input::{Entry, Source};
use crate::jobs::lock::Lock;
use crate::jobs::pipeline::Halt;
use crate::notation::Diagnostic;
use crate::report::output::{Destination, Detail, Diagnostics, Extent, Format, Writer, is_same_file, printable};
use crate::report::{Report, Summary, Verdict};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the results; markdown is for verify, score and compare
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the results to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

pub struct Console {
    writer: Writer,
    diagnostics: Diagnostics,
    progress: Progress,
    exit: Exit,
    extent: Extent,
    /// The files that the run reads or writes, which no other output may replace.
    files: Vec<PathBuf>,
}

impl Console {
    /// Opens the output before any work is done. It refuses to overwrite one of `inputs`.
    pub fn open(command: &'static str, args: &OutputArgs, inputs: &[PathBuf]) -> anyhow::Result<Console> {
        Console::open_after(&[], command, args, inputs)
    }

    /// The same, where the output may be one of the `earlier` runs, which then loses no result.
    pub fn open_after(
        earlier: &[Option<&Path>],
        command: &'static str,
        args: &OutputArgs,
        inputs: &[PathBuf],
    ) -> anyhow::Result<Console> {
        if args.format == Format::Markdown && !["verify", "score", "compare"].contains(&command) {
            bail!("--format markdown is for verify, score and compare");
        }
        let is_earlier = |output: &&Path| earlier.iter().flatten().any(|run| is_same_file(output, run));
        let (destination, lock) = match args.output.as_deref().filter(is_earlier) {
            Some(run) if args.format != Format::Json => {
                bail!(
                    "{} is the earlier run, and must stay JSON; add --format json, or choose another --output",
                    run.display()
                )
            }
            Some(run) => Destination::update(run, inputs)?,
            None => (Destination::open(args.output.as_deref(), inputs)?, Lock::Granted),
        };
        let writer = Writer::new(command, args.format, destination)?;
        let (diagnostics, progress) = (Diagnostics::default(), Progress::hidden());
        let others = earlier.iter().copied().chain([args.output.as_deref()]).flatten().map(Path::to_owned);
        let files = inputs.iter().cloned().chain(others).collect();
        let console = Console { files, writer, diagnostics, progress, exit: Exit::Holds, extent: Extent::Whole };
        if lock == Lock::Unsupported {
            console.warn("this file system has no locks; start no second run that writes to the same --output");
        }
        Ok(console)
    }

    /// Opens a further output, such as a suite or a chart.
    pub fn open_another(&mut self, path: &Path) -> anyhow::Result<Destination> {
        Destination::open(Some(path), &self.files).inspect(|_| self.files.push(path.to_owned()))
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
    pub fn entry<R: Report>(&mut self, entry: &Entry<R>) -> Result<(), Halt> {
        let text = self.diagnostics.of_record(&entry.source, entry.content.as_ref().err());
        self.say(&text);
        Ok(self.write(Some(&entry.source), entry.content.as_ref())?)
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
        self.extent = Extent::Stopped;
        self.error(Exit::of_stop(stop), stop);
    }

    /// Says why a run over records ended early, if it did. True if it went through all its input.
    pub fn conclude(&mut self, outcome: Result<(), Halt>) -> io::Result<bool> {
        match outcome {
            Ok(()) => return Ok(true),
            Err(Halt::Stopped(stop)) => self.stopped(&stop),
            Err(Halt::Output(error)) => return Err(error),
            Err(halt @ Halt::FailedFast) => {
                self.extent = Extent::FailedFast;
                self.note(halt);
            }
        }
        Ok(false)
    }

    /// For a run whose summary is its result, even without a record.
    pub fn begin(&mut self) {
        self.writer.begin();
    }

    pub fn raise(&mut self, exit: Exit) {
        self.exit = self.exit.max(exit);
    }

    /// Writes the summary, and gives the status that the run has earned.
    pub fn finish(mut self, summary: &impl Summary) -> anyhow::Result<Exit> {
        self.progress = Progress::hidden();
        let left_out = self.diagnostics.left_out();
        self.say(&left_out);
        if self.exit == Exit::Holds {
            self.writer.begin();
        } else if self.writer.spares_old_content() {
            self.note("there is no result, so the output file is left as it was");
        }
        let kept = self.writer.finish(summary, self.extent)?;
        if kept.in_place > 0 {
            self.note(format_args!("stored results that this run did not reach stay in the output: {}", kept.in_place));
        }
        if let Some((count, path)) = kept.displaced {
            let path = path.display();
            self.note(format_args!(
                "stored results for other claims or limits were moved to {path}, where --resume finds them: {count}"
            ));
        }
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
