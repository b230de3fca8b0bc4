//! Everything a command says: results, warnings, errors and progress, and the status they add up to.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use plyforge_core::backend::{Stop, Watch};

use super::claims::{Accountant, ClaimArgs};
use super::exit::Exit;
use super::progress::Progress;
use crate::input::{Entry, Source};
use crate::jobs::pipeline::Halt;
use crate::jobs::resume::{Kept, Outdates};
use crate::notation::Diagnostic;
use crate::report::output::{
    Compression, Destination, Detail, Diagnostics, Ending, Extent, Format, Permission, Placed, Role, Writer,
    is_same_file, printable,
};
use crate::report::{Report, Summary, Verdict};

const WITH_MARKDOWN: [&str; 7] = ["perft", "merge", "verify", "score", "compare", "conform", "bench"];

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the results; not every command has markdown
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// How Parquet is compressed
    #[arg(long, value_enum, default_value_t, hide = !cfg!(feature = "parquet"))]
    pub compression: Compression,
    /// Write the results to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Let an output replace a file that is not an earlier output of its kind
    #[arg(long)]
    pub force: bool,
}

/// The earlier runs that a job reads. Its output may be one of them, which then loses no result.
pub struct EarlierRuns<'a> {
    /// If the output is several of them, the first counts.
    pub runs: &'a [(Option<&'a Path>, Role)],
    pub outdates: Outdates,
}

pub struct Console {
    writer: Writer,
    diagnostics: Diagnostics,
    progress: Progress,
    exit: Exit,
    extent: Extent,
    permission: Permission,
    pub accountant: Accountant,
    /// Whether a result is written only if it fails the run.
    pub is_brief: bool,
}

impl Console {
    /// Opens the output before any work is done. It refuses to overwrite one of `inputs`.
    pub fn open(command: &'static str, args: &OutputArgs, inputs: &[PathBuf]) -> anyhow::Result<Console> {
        Console::open_after(None, command, args, inputs)
    }

    pub fn open_after(
        earlier: Option<EarlierRuns>,
        command: &'static str,
        args: &OutputArgs,
        inputs: &[PathBuf],
    ) -> anyhow::Result<Console> {
        if args.format == Format::Markdown && !WITH_MARKDOWN.contains(&command) {
            bail!("--format markdown is for these commands: {}", WITH_MARKDOWN.join(", "));
        }
        let (output, is_json) = (args.output.as_deref(), args.format == Format::Json);
        let runs = earlier.iter().flat_map(|earlier| earlier.runs).filter_map(|&(run, role)| Some((run?, role)));
        let shared = runs.clone().find(|&(run, _)| output.is_some_and(|output| is_same_file(output, run)));
        if let Some((run, _)) = shared.filter(|_| !is_json) {
            let run = run.display();
            bail!("{run} is the earlier run, and must stay JSON; add --format json, or choose another --output");
        }
        let mut permission = Permission { in_use: inputs.to_vec(), force: args.force };
        permission.in_use.extend(runs.filter(|_| shared.is_none()).map(|(run, _)| run.to_owned()));
        let role = shared.map_or(Role::Superseded, |(_, role)| role);
        let stored = earlier.as_ref().filter(|_| is_json).map(|earlier| (role, earlier.outdates));
        let purpose = format!("{command} {:?}", args.format).to_lowercase();
        let destination = Destination::open(output, &purpose, &permission, stored)?;
        let runs = earlier.iter().flat_map(|earlier| earlier.runs).map(|&(run, _)| run);
        permission.in_use.extend(runs.chain([output]).flatten().map(Path::to_owned));
        let may_be_shared = !destination.has_lock && shared.is_some();
        let console = Console {
            writer: Writer::new(command, args.format, destination)?.compressed(args.compression),
            diagnostics: Diagnostics::default(),
            progress: Progress::hidden(),
            exit: Exit::Holds,
            extent: Extent::Whole,
            permission,
            accountant: Accountant::default(),
            is_brief: false,
        };
        if may_be_shared {
            console.warn("this file system has no locks; start no second run that writes to the same --output");
        }
        Ok(console)
    }

    /// Opens a further output, such as a suite or a chart. `purpose` tells it from outputs of other kinds.
    pub fn open_another(&mut self, path: &Path, purpose: &str) -> anyhow::Result<Destination> {
        let destination = Destination::open(Some(path), purpose, &self.permission, None)?;
        self.permission.in_use.push(path.to_owned());
        Ok(destination)
    }

    /// The same for one that is written as text, if there is a path.
    pub fn open_page(&mut self, path: Option<&Path>, purpose: &'static str) -> anyhow::Result<Option<Writer>> {
        path.map(|path| Ok(Writer::new(purpose, Format::Text, self.open_another(path, purpose)?)?)).transpose()
    }

    /// Gives a page its whole content.
    pub fn write_page(&self, mut page: Writer, content: impl Into<Vec<u8>>) -> io::Result<()> {
        page.stage_text(&content.into());
        self.finish_another(page, &())
    }

    /// Ends a further output as far as the run has got.
    pub fn finish_another(&self, writer: Writer, summary: &impl Summary) -> io::Result<()> {
        if let placed @ Placed::Beside(_) = writer.finish(summary, Ending { claims: None, ..self.ending() })? {
            self.say(&where_results_are(placed));
        }
        Ok(())
    }

    /// For a run that went through all its input: denies it status 0 unless it checked all that it should.
    pub fn close_account(&mut self, args: &ClaimArgs) {
        for shortfall in self.accountant.shortfalls() {
            if args.allow_unchecked || self.exit > Exit::Unchecked {
                self.warn(shortfall);
            } else {
                self.error(Exit::Unchecked, format_args!("{shortfall} (--allow-unchecked accepts that)"));
            }
        }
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
        if let Some(reading) = &entry.source.reading {
            self.note(format_args!("{}: {}", entry.source.file, reading.summary));
        }
        if entry.content.is_err() || !entry.source.warnings.is_empty() {
            let text = self.diagnostics.of_record(&entry.source, entry.content.as_ref().err());
            self.say(&text);
        }
        self.accountant.add(entry);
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
        if self.exit <= Exit::Unchecked {
            self.writer.begin();
        }
        let ending = self.ending();
        let placed = self.writer.finish(summary, ending)?;
        let _ = anstream::stderr().write_all(where_results_are(placed).as_bytes());
        Ok(self.exit)
    }

    fn ending(&self) -> Ending {
        let claims = self.accountant.account();
        Ending { extent: self.extent, claims, has_passed: self.exit == Exit::Holds }
    }

    fn write<R: Report>(&mut self, source: Option<&Source>, content: Result<&R, &Diagnostic>) -> io::Result<()> {
        match content.map(Report::verdict) {
            Err(_) => self.raise(Exit::BadInput),
            Ok(Verdict::Fails(_)) => self.raise(Exit::Fails),
            Ok(_) if self.is_brief => {
                self.writer.begin();
                return Ok(());
            }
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

/// A line for each thing that a user would not expect.
fn where_results_are(placed: Placed) -> String {
    let shown = |path: PathBuf| printable(&path.to_string_lossy()).into_owned();
    match placed {
        Placed::Nowhere => "there is no result, so the output file is left as it was\n".to_owned(),
        Placed::Beside(path) => format!("the earlier output is left as it was, and this run's is in {}\n", shown(path)),
        Placed::InOutput(Kept { in_place, displaced }) => {
            let mut text = String::new();
            if in_place > 0 {
                text += &format!("stored results that this run did not reach stay in the output: {in_place}\n");
            }
            if let Some((count, path)) = displaced {
                let path = shown(path);
                text += &format!(
                    "stored results for another question were moved to {path}, where --resume finds them: {count}\n"
                );
            }
            text
        }
    }
}
